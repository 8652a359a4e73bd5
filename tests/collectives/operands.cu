// What an operation is given, and what the ready-made ones make of vectors and of NaNs.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <bit>
#include <cuda/std/array>

#define TEST_COLLECTIVES
#include "support/test.hpp"

namespace {

/// The smaller of two values whose top byte is 0xA7. It counts its calls on any other.
template <class T>
struct marked {
  static constexpr T mark = T{0xA7} << (8 * sizeof(T) - 8);
  unsigned* strange;

  __device__ T operator()(T a, T b) const {
    if ((a ^ mark) > 1023 || (b ^ mark) > 1023) atomicAdd(strange, 1);
    return a < b ? a : b;
  }
};

template <class T, class... Levels>
struct calls_marked {
  __device__ void operator()(auto h, unsigned* strange, T* out) const {
    const marked<T> op{strange};
    const T mine = op.mark + h.rank(ec::thread, ec::block);
    out[h.rank()] =
        ((ec::reduce(h, Levels{}, mine, op) + ec::inclusive_scan(h, Levels{}, mine, op) +
          ec::exclusive_scan(h, Levels{}, mine, mine & ~T{1023}, op)) +
         ...);
  }
};

template <class T>
void check_operands(auto block) {
  const auto h = ec::grid_dims(1) & ec::cluster_dims<2>() & block;
  const device_array<unsigned> strange(1);
  const device_array<T> out(h.count());
  ec::launch(nullptr, h,
             calls_marked<T, ec::lanes_level<8>, ec::warp_level, ec::warps_level<7>,
                          ec::block_level, ec::cluster_level>{},
             strange.data(), out.data());
  CAPTURE(ec::to_string(h), sizeof(T));
  CHECK(strange.to_host()[0] == 0);
}

/// Thread `i` gives `1 + i / 1024`, and then -i for each other element.
template <class T, class Element, unsigned Count>
struct by_parts {
  __device__ void operator()(auto h, float* out) const {
    const auto me = static_cast<float>(h.rank());
    T mine;
    auto* parts = reinterpret_cast<Element*>(&mine);
    for (unsigned at = 0; at < Count; ++at) parts[at] = Element(at == 0 ? 1 + me / 1024 : -me);
    const T results[] = {
        ec::reduce(h, ec::block, mine), ec::reduce(h, ec::block, mine, ec::minimum{}),
        ec::reduce(h, ec::warp, mine, ec::maximum{}), ec::scan(h, ec::block, mine).total,
        ec::exclusive_scan(h, ec::block, mine, {}, ec::minimum{})};
    for (unsigned at = 0; at < 5 * Count && h.rank() == 2; ++at)
      out[at] = static_cast<float>(reinterpret_cast<const Element*>(results)[at]);
  }
};

template <class T, class Element, unsigned Count>
void check_parts() {
  const auto rounded = [](float x) { return static_cast<float>(Element(x)); };
  float sum = 0;
  for (int i = 0; i < 200; ++i) sum += rounded(1 + static_cast<float>(i) / 1024);
  std::vector<float> expected;
  for (const auto& [first, others] : {std::pair(sum, -19'900.F),
                                      {1.F, -199.F},
                                      {1 + 31.F / 1024, 0.F},
                                      {sum, -19'900.F},
                                      {1.F, -1.F}}) {
    expected.push_back(rounded(first));
    expected.insert(expected.end(), Count - 1, rounded(others));
  }
  const device_array<float> out(expected.size());
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<200>(), by_parts<T, Element, Count>{},
             out.data());
  CHECK(out.to_host() == expected);
}

struct with_nans {
  __device__ void operator()(auto h, double nan, double* out) const {
    const double mine = h.rank() % 3 == 0 ? nan : -nan;
    out += 4 * h.rank();
    out[0] = ec::reduce(h, ec::warp, mine);
    out[1] = ec::reduce(h, ec::warp, mine, ec::minimum{});
    out[2] = ec::reduce(h, ec::warp, mine, ec::maximum{});
    out[3] = ec::reduce(h, ec::warp, static_cast<float>(mine));
  }
};

struct pick {
  float x, y;
  friend __host__ __device__ bool operator<(pick left, pick right) { return left.x < right.x; }
};

}  // namespace

TEST_CASE("an operation sees only the threads' values, and results made from them", "[gpu]") {
  need_gpu(9);
  check_operands<unsigned>(ec::block_dims<432>());
  check_operands<unsigned>(ec::block_dims<720>());
  check_operands<unsigned>(ec::block_dims<100>());
  check_operands<unsigned long long>(ec::block_dims<432>());
  check_operands<unsigned long long>(ec::block_dims<720>());
  for (int threads = 1; threads <= 1024; threads += 13) {
    check_operands<unsigned>(ec::block_dims(threads));
    check_operands<unsigned long long>(ec::block_dims(threads));
  }
}

TEST_CASE("ready-made operations take vectors and arrays element by element", "[gpu]") {
  need_gpu();
  check_parts<float2, float, 2>();
  check_parts<float3, float, 3>();
  check_parts<cuda::std::array<double, 5>, double, 5>();
  check_parts<__half2, __half, 2>();
  check_parts<__nv_bfloat162, __nv_bfloat16, 2>();
}

TEST_CASE("a vector with an order of its own is compared by that") {
  CHECK(ec::minimum{}(float2{1, 9}, float2{2, 3}).y == 3);
  CHECK(ec::plus{}(int3{1, 2, 3}, int3{10, 20, 30}).z == 33);
  CHECK(ec::minimum{}(pick{1, 9}, pick{2, 3}).y == 9);
}

TEST_CASE("a warp's reduce of NaNs gives every thread the same bits", "[gpu]") {
  need_gpu();
  const device_array<double> out(128);
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<32>(), with_nans{},
             std::bit_cast<double>(0x7FF8'0000'0000'0123), out.data());
  const auto got = out.to_host();
  for (std::size_t at = 4; at < got.size(); ++at)
    REQUIRE(std::bit_cast<std::uint64_t>(got[at]) == std::bit_cast<std::uint64_t>(got[at % 4]));
}
