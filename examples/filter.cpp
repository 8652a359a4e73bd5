// filter [radius [size]]
//
// A box filter from plain C++. The radius, the block and the rows for each thread become constants
// in the kernel, and the last two are tuned for this GPU.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <string>
#include <tuple>

#include "box_filter_source.embedded.hpp"
#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon.jit;
#else
#include <echelon/jit.hpp>
#endif

namespace ec = echelon;
namespace jit = echelon::jit;

namespace {

int number(const std::string& name, std::string_view text, int least, int most) {
  int value = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), value);
  if (problem == std::errc() && end == text.end() && value >= least && value <= most) return value;
  throw std::invalid_argument("usage: filter [radius [size]]. The " + name + " is \"" +
                              std::string(text) + "\", but must be a whole number from " +
                              std::to_string(least) + " to " + std::to_string(most));
}

/// Sums along the rows and turns the image over its diagonal, so that twice gives the squares.
std::vector<float> row_sums_turned(const std::vector<float>& image, int size, int radius) {
  const auto at = [&](int row, int column) {
    const int pixel = row * size + std::clamp(column, 0, size - 1);
    return static_cast<std::size_t>(pixel);
  };
  std::vector<float> sums(image.size());
  for (int y = 0; y < size; ++y) {
    for (int x = 0; x < size; ++x) {
      for (int dx = -radius; dx <= radius; ++dx) sums[at(x, y)] += image[at(y, x + dx)];
    }
  }
  return sums;
}

int compile_only(int radius) {
  const float* in = nullptr;
  float* out = nullptr;
  // [compile-only]
  const jit::program program(box_filter_source, {.arch = "sm_90"});
  const jit::object_code code =
      program.specialize("box_filter", radius, 4).compile(ec::block_dims(32, 8), in, out, 0);
  // [end]
  std::printf("box_filter<%d, 4> for a block of 32x8 is %zu bytes of sm_90 code%s.\n", radius,
              code.bytes().size(), code.from_cache() ? ", from the cache" : "");
  return common::no_gpu_in_demo();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 3) throw std::invalid_argument("usage: filter [radius [size]]");
  const int radius = argc > 1 ? number("radius", argv[1], 0, 32) : 2;
  const int size = argc > 2 ? number("size", argv[2], 1, 32768) : 4096;
  if (common::gpu_generation() == 0) return compile_only(radius);

  const auto image =
      common::sample<float>(static_cast<std::size_t>(size) * static_cast<std::size_t>(size), 256);
  const common::device_array<float> in(image);
  const common::device_array<float> out(image.size());
  const float* pixels = in.data();
  cudaStream_t stream = cudaStreamLegacy;

  const auto sums = row_sums_turned(row_sums_turned(image, size, radius), size, radius);
  const auto area = static_cast<float>((2 * radius + 1) * (2 * radius + 1));
  const auto is_right = [&] {
    return std::ranges::equal(out.to_host(), sums, [&](float mean, float sum) {
      return std::abs(mean - sum / area) < 1e-3F;
    });
  };
  const auto clear = [&] { ec::check(cudaMemset(out.data(), 0, image.size() * sizeof(float))); };

  // [tune]
  const jit::program program(box_filter_source);
  const auto shape = [&](dim3 block, int rows) {
    return ec::block_dims(block.x, block.y) &
           ec::cover(size, size).per_block(block.x, block.y * static_cast<unsigned>(rows));
  };
  const auto run = [&](auto& to, dim3 block, int rows) {
    const auto filter = program.specialize("box_filter", radius, rows);
    ec::launch(to, shape(block, rows), filter, pixels, out.data(), size);
  };
  const std::vector<dim3> blocks{{16, 8}, {16, 16}, {32, 4}, {32, 8}, {32, 16}, {64, 4}};
  const auto space = jit::combinations(blocks, std::vector{2, 4, 8});
  const auto tuned =
      jit::tune(stream, "box filter", space, run,
                {.progress = jit::terminal_progress(), .reset = clear, .check = is_right});
  // [end]
  std::printf("Radius %d on %dx%d floats, by block and rows%s:\n%s", radius, size, size,
              tuned.from_cache ? ", as tuned earlier" : "", tuned.table().c_str());

  const auto run_general = [&](auto& to, dim3 block, int rows) {
    const auto border = 2 * static_cast<unsigned>(radius);
    const auto tile = (block.x + border) * (block.y * static_cast<unsigned>(rows) + border);
    ec::launch(to, shape(block, rows),
               program.kernel("any_box_filter<" + std::to_string(rows) + '>'), pixels, out.data(),
               size, radius, ec::local<float>(tile));
  };
  const double before = jit::tune(stream, "any box filter", space, run_general, {.reset = clear})
                            .ranked.front()
                            .milliseconds;
  std::printf("The unspecialised kernel takes %.4f ms at best: a speed-up of %.2f.\n", before,
              before / tuned.ranked.front().milliseconds);
  std::printf("Kernels compiled in this run: %lu\n", jit::get_cache_statistics().builds);

  clear();
  std::apply([&](auto... best) { run(stream, best...); }, tuned.best());
  return common::verdict("filter", is_right());
} catch (const std::exception& error) {
  return common::failure(error);
}
