// A norm of bfloat16 rows in a few lines: launched, checked, and timed against a plain copy.
#include <cuda_bf16.h>

#include <iostream>

#include "common.hpp"
#include "normalized.hpp"

#ifdef ECHELON_IMPORT
// [front-page]
import echelon.collectives;
// [end]
#else
#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>
#endif

// [front-page]
namespace ec = echelon;
using bf16 = __nv_bfloat16;

template <int Runs>
struct rms_norm {  // a block for each row
  __device__ void operator()(auto h, const bf16* in, const bf16* gain, bf16* out,
                             unsigned n) const {
    const auto row = h.rank(ec::block) * n;
    const auto t = ec::tile<8, Runs>(h, ec::block, n);  // the row, in registers
    const auto x = t.load(in + row), g = t.load(gain);
    const float squares = ec::reduce(t, ec::map([](float v) { return v * v; }, x));
    const float scale = rsqrtf(squares / float(n) + 1e-5F);
    t.store(out + row, ec::map([=](float v, float w) { return v * scale * w; }, x, g));
  }
};

void normalize(cudaStream_t stream, const bf16* in, const bf16* gain, bf16* out, unsigned rows,
               unsigned n) {
  const auto h = ec::grid_dims(rows) & ec::block_dims<128>();
  ec::dispatch<1024, 2048, 4096, 8192>(
      n, [&](auto most) { ec::launch(stream, h, rms_norm<most / 1024>{}, in, gain, out, n); });
}
// [end]

double seconds_of(auto work) {
  constexpr int times = 50;
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  ec::check(cudaEventCreate(&start));
  ec::check(cudaEventCreate(&end));
  for (int turn = -times; turn < times; ++turn) {
    if (turn == 0) ec::check(cudaEventRecord(start, cudaStreamLegacy));
    work();
  }
  ec::check(cudaEventRecord(end, cudaStreamLegacy));
  ec::check(cudaEventSynchronize(end));
  float milliseconds = 0;
  ec::check(cudaEventElapsedTime(&milliseconds, start, end));
  ec::check(cudaEventDestroy(start));
  ec::check(cudaEventDestroy(end));
  return milliseconds / 1000 / times;
}

int main() try {
  const unsigned rows = 16'384;
  const unsigned n = 4096;
  const auto h = ec::grid_dims(rows) & ec::block_dims<128>();
  constexpr auto warps = h.count(ec::warp, ec::block);

#ifdef ECHELON_IMPORT
  std::cout << "This CUDA file says `import echelon.collectives;`.\n";
#else
  std::cout << "This CUDA file includes echelon, since its compiler cannot import.\n";
#endif
  std::cout << "An RMS norm of " << rows << " rows of " << n << " bfloat16, as " << h
            << ".\nThe compiler knows that a block has " << warps << " warps.\n";
  if (common::gpu_generation() == 0) return common::no_gpu_in_demo();

  const std::vector<bf16> values = common::sample<bf16>(std::size_t{rows} * n, 200);
  const std::vector<bf16> gains = common::sample<bf16>(n, 7);
  const common::device_array<bf16> in(values), gain(gains), out(values.size());
  const std::size_t bytes = values.size() * sizeof(bf16);
  const double copy = seconds_of([&] {
    ec::check(cudaMemcpyAsync(out.data(), in.data(), bytes, cudaMemcpyDefault, cudaStreamLegacy));
  });
  const double norm =
      seconds_of([&] { normalize(cudaStreamLegacy, in.data(), gain.data(), out.data(), rows, n); });
  std::printf("It moves %.0f GB/s, which is %.0f%% of the memory's speed in a plain copy.\n",
              2e-9 * double(bytes) / norm, 100 * copy / norm);
  return common::verdict("demo", common::is_rms_norm<bf16>(values, gains, out.to_host()));
} catch (const std::exception& error) {
  return common::failure(error);
}
