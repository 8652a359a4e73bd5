// Five kernels of a language model, on rows of a length that is aligned and of one that is not.
#include <cuda_bf16.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon.collectives;
#else
#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>
#endif

#include "kernels/rows.cuh"

namespace ec = echelon;
using rows::bf16;
using std::size_t;

constexpr unsigned count = 50;

/// Whether each element is near `expected(its row, its place in that)`.
template <class T>
bool holds(const common::device_array<T>& out, size_t n, double slack, auto expected) {
  const std::vector<T> got = out.to_host();
  for (size_t at = 0; at < count * n; ++at) {
    const double want = expected(at / n, at % n);
    if (!(std::abs(float(got[at]) - want) <= std::max(slack, std::abs(want) / 100))) return false;
  }
  return true;
}

bool are_right(unsigned n) {
  std::vector<float> x = common::sample<float>(size_t{2} * count * n, 251);
  for (float& value : x) value = value / 32 - 4;
  const std::vector<bf16> halves(x.begin(), x.end());
  const common::device_array<bf16> in(halves), out(halves), sum(halves);
  const common::device_array<unsigned> places(count);
  const common::device_array<signed char> bytes(x.size());
  const common::device_array<float> steps(count);
  const bf16* const from = in.data();

  std::vector<double> squares(count), powers(count), largest(count), first_most(count);
  for (size_t row = 0; row < count; ++row) {
    const std::span own(&x[row * n], n);
    for (const double value : own) {
      squares[row] += 4 * value * value / n;
      powers[row] += std::exp(value);
      largest[row] = std::max(largest[row], std::abs(value));
    }
    first_most[row] = double(std::ranges::max_element(own) - own.begin());
  }
  const auto at = [&](size_t row, size_t i) -> double { return x[row * n + i]; };

  const auto h = ec::grid_dims(count) & ec::block_dims<128>();
  ec::launch(nullptr, h, rows::add_rms_norm<2>{}, out.data(), sum.data(), from, n);
  bool right = holds(sum, n, 0, [&](size_t row, size_t i) { return 2 * at(row, i); }) &&
               holds(out, n, 0, [&](size_t row, size_t i) {
                 return 2 * at(row, i) / std::sqrt(squares[row]) * at(0, i);
               });

  ec::launch(nullptr, h, rows::softmax<2>{}, from, out.data(), n);
  right &=
      holds(out, n, 0, [&](size_t row, size_t i) { return std::exp(at(row, i)) / powers[row]; });

  ec::launch(nullptr, ec::block_dims<128>() & ec::cover(n, count).per_thread(8),
             rows::silu_and_multiply<1>{}, from, out.data(), n);
  right &= holds(out, n, 0, [&](size_t row, size_t i) {
    return at(2 * row, i) / (1 + std::exp(-at(2 * row, i))) * at(2 * row + 1, i);
  });

  ec::launch(nullptr, h, rows::argmax<2>{}, from, places.data(), n);
  right &= std::ranges::equal(places.to_host(), first_most);

  ec::launch(nullptr, h, rows::quantize<2>{}, from, bytes.data(), steps.data(), n);
  return right && holds(steps, 1, 0, [&](size_t row, size_t) { return largest[row] / 127; }) &&
         holds(bytes, n, 0.51,
               [&](size_t row, size_t i) { return at(row, i) / largest[row] * 127; });
}

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  return common::verdict("rows", are_right(2048) && are_right(1333));
} catch (const std::exception& error) {
  return common::failure(error);
}
