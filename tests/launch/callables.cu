// How a callable and its arguments reach the kernel.
#include "support/buffer.hpp"
#include "support/test.hpp"

namespace {

constexpr auto one = ec::grid_dims(1) & ec::block_dims<1>();

template <int Size>
struct table {
  int values[Size];
};

using large = table<500>;

large counting() {
  large made{};
  for (int i = 0; i < 500; ++i) made.values[i] = i;
  return made;
}

struct by_reference {
  __device__ void operator()(auto, const large& from, int at, int* out) const {
    *out = from.values[at];
  }
};

struct by_deduced_reference {
  template <class H, int Size>
  __device__ void operator()(H, const table<Size>& from, int at, int* out) const {
    *out = from.values[at];
  }
};

struct by_any_reference final {
  __device__ void operator()(auto, const auto& from, auto at, int* out) const {
    *out = from.values[at];
  }
};

/// Its other arguments convert in the kernel, one of them through a constructor.
struct by_reference_beside_conversions {
  struct position {
    long value;
    __device__ position(long given) : value(given) {}
  };
  __device__ void operator()(auto, const large& from, position at, void* out) const {
    *static_cast<int*>(out) = from.values[at.value];
  }
};

class by_member {
 public:
  explicit by_member(const large& values) : own_(values) {}
  __device__ void operator()(auto, int at, int* out) const { *out = own_.values[at]; }

 private:
  large own_;
};

/// Each thread changes what it got, and must not see another's change.
[[maybe_unused]] __device__ void change(int (&values)[500], int at, int* out) {
  values[at] += 100;
  __syncthreads();
  atomicAdd(out, values[*out < 0 ? 0 : at]);
}

struct changes_reference {
  __device__ void operator()(auto, large& from, int at, int* out) const {
    change(from.values, at, out);
  }
};

struct changes_any {
  __device__ void operator()(auto, auto&& from, int at, int* out) const {
    change(from.values, at, out);
  }
};

#ifdef __NVCC__
#pragma nv_diag_suppress 177  // of the overloads below that are tried and never run
#endif

struct changes_any_and_is_final final {
  __device__ void operator()(auto, auto&& from, int at, int* out) const {
    change(from.values, at, out);
  }
};

struct changes_value {
  __device__ void operator()(auto, large from, int at, int* out) const {
    change(from.values, at, out);
  }
};

struct changes_itself {
  large own;
  __device__ void operator()(auto, int at, int* out) { change(own.values, at, out); }
};

struct changes_itself_if_it_can {
  large own;
  __device__ void operator()(auto, int at, int* out) { change(own.values, at, out); }
  __device__ void operator()(auto, int, int*) const {}
};

struct changes_mutable {
  mutable int own = 7;
  large unused{};
  __device__ void operator()(auto, int, int* out) const { atomicAdd(out, own += 100); }
};

class changes_private_mutable {
 public:
  explicit changes_private_mutable(int start) : own_(start) {}
  __device__ void operator()(auto, int, int* out) const { atomicAdd(out, own_ += 100); }

 private:
  mutable int own_;
};

/// No constant of it can be made, so nothing shows its mutable member.
struct hides_mutable {
  const int* unused;
  mutable large own;
  explicit hides_mutable(const large& values) : unused(nullptr), own(values) {}
  __device__ void operator()(auto, int at, int* out) const { change(own.values, at, out); }
};

struct changes_hidden_mutable {
  __device__ void operator()(auto h, const hides_mutable& from, int at, int* out) const {
    from(h, at, out);
  }
};

struct alignas(128) changes_aligned_mutable {
  mutable large own;
  __device__ void operator()(auto, int at, int* out) const { change(own.values, at, out); }
};

struct changes_if_it_can {
  __device__ void operator()(auto, large& from, int at, int* out) const {
    change(from.values, at, out);
  }
  __device__ void operator()(auto, const large&, int, int*) const {}
};

/// The compilers copy a plain kernel's table for such a loop.
struct searches {
  __device__ void operator()(auto, const large& from, int wanted, int* out) const {
    const int* found = from.values;
    while (*found != wanted) ++found;
    *out = static_cast<int>(found - from.values);
  }
};

struct scale {
  __device__ void operator()(ec::any_hierarchy auto h, int* to, const int* from, float by,
                             int n) const {
    for (const int i : h.stride(n)) to[i] = static_cast<int>(by * static_cast<float>(from[i]));
  }
};

struct overloaded {
  template <class H>
  __device__ void operator()(H, float, int* out) const {
    *out = 1;
  }
  template <class H, class T>
  __device__ void operator()(H, const T&, int* out) const {
    *out = 2;
  }
};

template <int Blocks>
struct hungry {
  static constexpr int min_blocks_per_multiprocessor = Blocks;

  __device__ void operator()(auto, volatile float* data) const {
    float held[100];
#pragma unroll
    for (int i = 0; i < 100; ++i) held[i] = data[i];
#pragma unroll
    for (int i = 0; i < 100; ++i) data[i] = held[99 - i];
  }
};

struct report_shape {
  template <class H>
  __device__ void operator()(H h, H* out) const {
    *out = h;
  }
};

struct state {
  int* data;
  int count;
};

__global__ void tally(state& into) { into.count = 42; }

/// The kernel that `launch` puts on its stream.
const void* kernel_of(const auto& launch) {
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  std::size_t nodes = 1;
  cudaKernelNodeParams parameters{};
  ec::check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  launch(cudaStreamPerThread);
  ec::check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  ec::check(cudaGraphGetNodes(graph, &node, &nodes));
  ec::check(cudaGraphKernelNodeGetParams(node, &parameters));
  ec::check(cudaGraphDestroy(graph));
  return parameters.func;
}

}  // namespace

// nvcc needs a device lambda's enclosing function to have a name outside the file.
int local_bytes_of_lambda(int* out) {
  const large captured = counting();
  const auto lambda = [captured] __device__(auto, int at, int* to) { *to = captured.values[at]; };
  ec::launch(nullptr, one, lambda, 7, out);
  return ec::inspect(nullptr, one, lambda, 7, out).local_bytes;
}

TEST_CASE("const references, members and captures stay in parameter space", "[gpu]") {
  need_gpu();
  const auto reads_in_place = [](const auto&... call) {
    const device_array<int> out(1);
    ec::launch(nullptr, one, call..., 7, out.data());
    return out.to_host()[0] == 7 &&
           ec::inspect(nullptr, one, call..., 7, out.data()).local_bytes == 0;
  };
  CHECK(reads_in_place(by_reference{}, counting()));
  CHECK(reads_in_place(by_deduced_reference{}, counting()));
  CHECK(reads_in_place(by_any_reference{}, counting()));
  CHECK(reads_in_place(by_reference_beside_conversions{}, counting()));
  CHECK(reads_in_place(by_member(counting())));
  CHECK(reads_in_place(searches{}, counting()));

  const device_array<int> out(1);
  CHECK(local_bytes_of_lambda(out.data()) == 0);
  CHECK(out.to_host()[0] == 7);
}

TEST_CASE("what a callable may change is each thread's own copy", "[gpu]") {
  need_gpu();
  const auto sum_of_two = [](const auto&... call) {
    const device_array<int> out(1);
    ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<2>(), call..., 7, out.data());
    return out.to_host()[0];
  };
  CHECK(sum_of_two(changes_reference{}, counting()) == 214);
  CHECK(sum_of_two(changes_any{}, counting()) == 214);
  CHECK(sum_of_two(changes_any_and_is_final{}, counting()) == 214);
  CHECK(sum_of_two(changes_value{}, counting()) == 214);
  CHECK(sum_of_two(changes_itself{counting()}) == 214);
  CHECK(sum_of_two(changes_itself_if_it_can{counting()}) == 214);
  CHECK(sum_of_two(changes_if_it_can{}, counting()) == 214);
  CHECK(sum_of_two(changes_mutable{}) == 214);
  CHECK(sum_of_two(hides_mutable(counting())) == 214);
  CHECK(sum_of_two(changes_hidden_mutable{}, hides_mutable(counting())) == 214);
  CHECK(sum_of_two(changes_aligned_mutable{counting()}) == 214);
  CHECK(sum_of_two(changes_private_mutable(7)) == 214);
}

TEST_CASE("one callable and block are one kernel, whatever the grid and the spelling", "[gpu]") {
  need_gpu();
  const auto block = ec::block_dims<256>();
  int* const data = nullptr;
  const auto with = [&](auto h, auto from, auto by) {
    return kernel_of([&](cudaStream_t on) { ec::launch(on, h, scale{}, data, from, by, 0); });
  };
  const int* const from = data;
  const void* first = with(block & ec::cover(9), from, 2.F);
  CHECK(with(block & ec::cover(9).per_block(3), from, 2.F) == first);
  CHECK(with(block & ec::grid_dims(9), data, short{2}) == first);
  CHECK(with(ec::fill_device(nullptr, block, scale{}, data, from, 2.F, 0), nullptr, 2.F) == first);
  CHECK(with(ec::block_dims<128>() & ec::cover(9), from, 2.F) != first);
}

TEST_CASE("arguments choose among a callable's overloads as in a normal call", "[gpu]") {
  need_gpu();
  const device_array<int> out(2);
  ec::launch(nullptr, one, overloaded{}, 1.F, out.data());
  ec::launch(nullptr, one, overloaded{}, 1.0, out.data() + 1);
  CHECK(out.to_host() == std::vector{1, 2});
}

TEST_CASE("a kernel that is not passed its hierarchy still has the launch's", "[gpu]") {
  const auto arrives = [](auto h) {
    const device_array<decltype(h)> out(1);
    ec::launch(nullptr, h, report_shape{}, out.data());
    return out.to_host()[0] == h;
  };
  need_gpu(9);
  CHECK(arrives(ec::grid_dims(3, 4, 5) & ec::block_dims<2, ec::dynamic>(7)));
  CHECK(arrives(ec::grid_dims(3, 4) & ec::cluster_dims(2, 1, 3) & ec::block_dims(5, 6, 2)));
}

TEST_CASE("min_blocks_per_multiprocessor is the second launch bound", "[gpu]") {
  need_gpu();
  const auto block = ec::block_dims<256>();
  float* const data = nullptr;
  CHECK(ec::inspect(nullptr, block, hungry<0>{}, data).registers > 100);
  CHECK(ec::inspect(nullptr, block, hungry<4>{}, data).registers <= 64);
  CHECK(ec::inspect(nullptr, block, hungry<4>{}, data).max_threads == 256);
  CHECK(ec::occupancy(nullptr, block, hungry<4>{}, data).blocks_per_multiprocessor >= 4);
}

TEST_CASE("a callable gets what to_kernel_argument gives", "[gpu]") {
  need_gpu();
  const device_array<int> cells(std::vector{0, 21});
  user::buffer to(cells.data());
  const user::buffer from(cells.data() + 1);
  ec::launch(nullptr, one, scale{}, to, from, 2.F, 1);
  CHECK(cells.to_host()[0] == 42);
}

TEST_CASE("a function's reference parameter refers to managed memory", "[gpu]") {
  need_gpu();
  state* shared = nullptr;
  ec::check(cudaMallocManaged(&shared, sizeof *shared));
  *shared = {};
  ec::launch(nullptr, one, tally, *shared);
  ec::check(cudaDeviceSynchronize());
  CHECK(shared->count == 42);
  ec::check(cudaFree(shared));
}
