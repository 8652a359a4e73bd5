#include <numeric>
#include <thread>

#include "support/test.hpp"

namespace {

template <class T>
using array = ec::local_accessor<T, ec::dynamic>;

struct alignas(128) line {
  int value;
};

__global__ void three_types(std::size_t* out, array<int> ints, array<double2> pairs,
                            array<line> lines) {
  extern __shared__ char own[];
  __shared__ volatile char odd[3];
  odd[0] = 1;
  own[4] = odd[0];
  const void* addresses[] = {own, ints.data(), pairs.data(), lines.data()};
  for (const void* address : addresses) *out++ = __cvta_generic_to_shared(address);
  lines[lines.size() - 1].value = 1;  // for memcheck to see
}

struct fill_cube {
  template <class H>
  __device__ void operator()(H h, int* out, ec::local_accessor<int, 2, ec::dynamic, 4> cube) const {
    const auto me = h.index(ec::thread, ec::block);
    cube(me.z, me.y, me.x) = h.template rank_as<int>();
    __syncthreads();
    const bool same = &cube.view()(me.z, me.y, me.x) == &cube(me.z, me.y, me.x);
    out[h.rank()] = same ? cube.data()[h.rank()] : -1;
  }
};

/// Adds the last byte of its shared memory, after writing 1 there, to `total`.
template <int Id>
__global__ void touch_last(unsigned* total, array<unsigned char> bytes) {
  __shared__ volatile unsigned char one[16];
  one[0] = 1;
  volatile unsigned char& last = bytes[bytes.size() - 1];
  last = one[0];
  atomicAdd(total, last);
}

struct read_neighbour {
  template <class H>
  __device__ void operator()([[maybe_unused]] H h, [[maybe_unused]] unsigned* out,
                             [[maybe_unused]] ec::local_accessor<unsigned, 1> mine) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    const unsigned me = h.rank(ec::block, ec::cluster);
    mine[0] = me;
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
    out[me] = mine.remote((me + 1) % h.count(ec::block, ec::cluster))[0];
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
#endif
  }
};

constexpr auto single = ec::grid_dims<1>() & ec::block_dims<1>();

int most_shared() {
  int bytes = 0;
  ec::check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  return bytes;
}

}  // namespace

TEST_CASE("accessors of three alignments are aligned and apart", "[gpu]") {
  need_gpu();
  const device_array<std::size_t> out(4);
  ec::launch(nullptr, ec::make_config(single, {.shared_bytes = 5}), three_types, out.data(),
             ec::local<int>(3), ec::local<double2>(1), ec::local<line>(2));
  const auto at = out.to_host();
  CHECK((at[1] % 4 == 0 && at[1] >= at[0] + 5));
  CHECK((at[2] % 16 == 0 && at[2] >= at[1] + 12));
  CHECK((at[3] % 128 == 0 && at[3] >= at[2] + 16));
}

TEST_CASE("an accessor's last extent varies fastest, and its view agrees", "[gpu]") {
  need_gpu();
  const device_array<int> out(24);
  ec::launch(nullptr, ec::grid_dims<1>() & ec::block_dims<4, 3, 2>(), fill_cube{}, out.data(),
             ec::local_accessor<int, 2, ec::dynamic, 4>(3));
  std::vector<int> expected(24);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(out.to_host() == expected);
}

TEST_CASE("shared memory launches up to the device's maximum and no further", "[gpu]") {
  need_gpu();
  const device_array<unsigned> total(1);
  const auto with = [&](int bytes) {
    ec::launch(nullptr, single, touch_last<0>, total.data(), ec::local<unsigned char>(bytes));
  };
  with(48 * 1024);
  with(most_shared() - 16);
  CHECK_THROWS_WITH(with(most_shared() - 15), says("touch_last<0>", std::to_string(most_shared())));
  with(1);
  CHECK(total.to_host()[0] == 3);
}

TEST_CASE("eight threads make 10,000 launches each with mixed shared sizes", "[gpu][long]") {
  need_gpu();
  const device_array<unsigned> totals(8);
  const int most = most_shared() - 16;
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int id = 0; id < 8; ++id) {
    threads.emplace_back([&, id] {
      for (int i = 0; i < 10'000; ++i) {
        // The large sizes grow, so the limit rises while other threads launch.
        const int bytes = i % 2 == 0 ? 1 + id : 1 + most / 10'000 * i + id;
        ec::launch(cudaStreamPerThread, single, touch_last<1>, totals.data() + id,
                   ec::local<unsigned char>(bytes));
      }
      ec::check(cudaStreamSynchronize(cudaStreamPerThread));
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(totals.to_host() == std::vector<unsigned>(8, 10'000));
}

TEST_CASE("remote reads another block of the cluster", "[gpu]") {
  need_gpu(9);
  const device_array<unsigned> out(4);
  ec::launch(nullptr, single & ec::cluster_dims<4>(), read_neighbour{}, out.data(),
             ec::local_accessor<unsigned, 1>{});
  CHECK(out.to_host() == std::vector<unsigned>{1, 2, 3, 0});
}
