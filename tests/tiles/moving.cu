// Loads and stores against the host, for each level, kind of block and size of element.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstring>
#include <random>

#define TEST_COLLECTIVES
#include "support/test.hpp"
// The kernels need the import.
#include "tiles/agrees.hpp"

namespace {

using bf16 = __nv_bfloat16;
using byte = unsigned char;

template <class T, int Width, int Runs, class N = int>
void check_copies(auto level, auto h) {
  check_moves<T, Width, Runs, N>(level, h, number_from<T>);
}

/// Reverses a row through shared memory, at an odd address there.
struct reverses {
  __device__ void operator()(auto h, short* x, int n) const {
    __shared__ short staged[2001];
    const auto t = ec::tile<8, 2>(h, ec::block, n);
    t.store(staged + 1, t.load(x));
    t.store(staged + 1, ec::map([](short v) { return v + 1; }, t.load(staged + 1)));
    h.sync(ec::block);
    t.store(x, ec::map([=](int i) { return i < n ? staged[n - i] : short{}; }, t.indices()));
  }
};

/// Only some threads store, and then each reads back what it has, with no barrier between.
struct stores_apart {
  __device__ void operator()(auto h, byte* x, byte* seen, int n, unsigned period) const {
    const auto t = ec::tile<16, 2>(h, ec::block, n);
    if (h.rank() % period == 0) t.store(x, ec::map([](int i) { return i % 250 + 1; }, t.indices()));
    const auto own = t.load(x);
#pragma unroll
    for (int j = 0; j < t.size(); ++j) {
      if (t.valid(j)) seen[t.index(j)] = h.rank() % period == 0 ? own[j] : 0;
    }
  }
};

struct marks {
  __device__ void operator()(auto h, byte* x, std::size_t n) const {
    for (const auto t : ec::tiles<16, 2>(h, ec::grid, n)) {
      const auto mark = [](byte old, std::size_t i) { return old + (i >> 29) + i % 7; };
      t.store(x, ec::map(mark, t.load(x), t.indices()));
    }
  }
};

}  // namespace

TEST_CASE("a tile of any level copies any length between any addresses", "[gpu]") {
  need_gpu();
  const auto whole = ec::grid_dims(3) & ec::block_dims<32, 4>();
  check_copies<short, 8, 2>(ec::thread, ec::grid_dims(2) & ec::block_dims<40>());
  check_copies<short, 8, 3>(ec::lanes<4>, whole);
  check_copies<byte, 16, 1>(ec::warp, whole);
  check_copies<short, 8, 2, unsigned>(ec::block, whole);
  check_copies<byte, 16, 2, std::size_t>(ec::grid, ec::grid_dims(3, 2) & ec::block_dims<64>());
  for (const int threads : {1, 33, 100, 256}) {
    const auto h = ec::grid_dims(2) & ec::block_dims(threads);
    check_copies<byte, 8, 2>(ec::lanes<16>, h);
    check_copies<float, 4, 2>(ec::warps<2>, h);
    check_copies<short, 8, 2, long long>(ec::block, h);
    check_copies<short, 8, 1>(ec::grid, h);
  }
}

TEST_CASE("a tile of a cluster copies any length between any addresses", "[gpu]") {
  need_gpu(9);
  check_copies<short, 8, 2>(ec::cluster,
                            ec::grid_dims(2) & ec::cluster_dims<2, 2>() & ec::block_dims<80>());
}

TEST_CASE("a tile takes elements of any size, and converts them", "[gpu]") {
  need_gpu();
  const auto h = ec::grid_dims(2) & ec::block_dims<96>();
  check_copies<double, 2, 2>(ec::block, h);
  check_copies<short, 3, 2>(ec::block, h);
  check_copies<byte, 4, 1>(ec::block, h);
  check_moves<bf16, 8, 1>(ec::block, h, number_from<float>);
  check_moves<__half, 4, 2>(ec::block, h, number_from<float>);
  check_moves<float, 8, 1>(ec::block, h, number_from<bf16>);
  check_moves<__nv_fp8_e4m3, 8, 1>(ec::block, h, number_from<__half>);
  check_moves<signed char, 8, 1>(ec::block, h, number_from<bf16>);  // its cast saturates
  check_moves<kinds::splicing<3>::bytes, 16, 1>(ec::block, h, kinds::splicing<3>::make);
  check_moves<kinds::splicing<6>::bytes, 2, 2>(ec::block, h, kinds::splicing<6>::make);
  check_moves<kinds::affine, 1, 2>(ec::block, h, kinds::composition::make);
}

TEST_CASE("a tile loads and stores in shared memory", "[gpu]") {
  need_gpu();
  for (const int n : {-5, 0, 1, 1024, 1999, 2000}) {
    std::vector<short> values = common::sample<short>(2000, 30'000);
    const device_array<short> x(values);
    ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<128>(), reverses{}, x.data(), n);
    const auto end = values.begin() + std::max(n, 0);
    std::reverse(values.begin(), end);
    std::for_each(values.begin(), end, [](short& value) { ++value; });
    CHECK(x.to_host() == values);
  }
}

TEST_CASE("a store by some threads writes their places alone, which they then see", "[gpu]") {
  need_gpu();
  constexpr int n = 2000;
  for (const unsigned period : {1U, 2U, 31U}) {
    const device_array<byte> x(n + 3);
    const device_array<byte> seen(n + 3);
    ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<64>(), stores_apart{}, x.data() + 3,
               seen.data() + 3, n, period);
    const std::vector<byte> got = x.to_host();
    CHECK(got == seen.to_host());
    CHECK(got[3] == 1);
    CHECK(got[3 + 16] == (period == 1 ? 17 : 0));
  }
}

TEST_CASE("tiles reach past 2^32 elements", "[gpu][large]") {
  need_gpu();
  const std::size_t n = (std::size_t{1} << 32) + 100'003;
  byte* x = nullptr;
  if (cudaMalloc(&x, n + 2) != cudaSuccess) {
    static_cast<void>(cudaGetLastError());
    SKIP("the GPU has no room for 4 GiB");
  }
  ec::check(cudaMemset(x, 0, n + 2));
  ec::launch(nullptr, ec::block_dims<256>() & ec::cover(n).per_thread(32), marks{}, x + 1, n);
  ec::launch(nullptr, ec::block_dims<256>() & ec::grid_dims(1000), marks{}, x + 1, n);
  std::vector<byte> got(200'000), expected(got.size());
  for (const std::size_t start :
       {std::size_t{1}, (std::size_t{1} << 31) - 999, n + 2 - got.size()}) {
    ec::check(cudaMemcpy(got.data(), x + start, got.size(), cudaMemcpyDefault));
    for (std::size_t at = 0, i = start - 1; at < got.size(); ++at, ++i)
      expected[at] = static_cast<byte>(i < n ? 2 * ((i >> 29) + i % 7) : 0);
    CHECK((got == expected));
  }
  ec::check(cudaFree(x));
}
