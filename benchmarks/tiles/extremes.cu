// Argmax, and quantising to int8 by each row's largest magnitude.
#include "shapes.cuh"

namespace contest {
namespace {

using std::size_t;

__global__ void plain_argmax(const bf16* in, unsigned* out, unsigned n) {
  const bf16* x = in + size_t{blockIdx.x} * n;
  const float most = over_row(n, -INFINITY, ec::maximum{}, [=](unsigned i) { return float(x[i]); });
  const float first = over_row(n, INFINITY, ec::minimum{}, [=](unsigned i) {
    return float(x[i]) == most ? float(i) : INFINITY;
  });
  if (threadIdx.x == 0) out[blockIdx.x] = static_cast<unsigned>(first);
}

__global__ void plain_quantize(const bf16* in, signed char* out, float* steps, unsigned n) {
  const size_t row = size_t{blockIdx.x} * n;
  const float step =
      over_row(n, 0, ec::maximum{}, [=](unsigned i) { return fabsf(in[row + i]); }) / 127;
  for (unsigned i = threadIdx.x; i < n; i += 256)
    out[row + i] = static_cast<signed char>(rintf(float(in[row + i]) / step));
  if (threadIdx.x == 0) steps[blockIdx.x] = step;
}

template <class Length>
row argmax_row(Length length, unsigned count) {
  constexpr unsigned n = Length::n;
  const bf16* in = memory().first;
  auto* out = reinterpret_cast<unsigned*>(memory().out);
  row made{"", {}, [=](const launcher& launch) {
             auto* expected = reinterpret_cast<unsigned*>(memory().expected);
             plain_argmax<<<count, 256>>>(in, expected, n);
             spoil(out, count * sizeof *out);
             launch(nullptr);
             return agree(out, expected, count, 0);
           }};
  length.each_shape([&]<class Shape>(Shape) {
    made.entries.push_back(Shape::template tiled<rows::argmax>("rows::argmax", count, in, out, n));
    made.entries.push_back(
        Shape::by_hand(handwritten::argmax<typename Shape::template team<n>>, count, in, out, n));
  });
  return made;
}

template <class Length>
row quantize_row(Length length, unsigned count) {
  constexpr unsigned n = Length::n;
  const bf16* in = memory().first;
  auto* out = reinterpret_cast<signed char*>(memory().out);
  auto* steps = reinterpret_cast<float*>(memory().other_out);
  row made{"", {}, [=](const launcher& launch) {
             auto* expected = reinterpret_cast<signed char*>(memory().expected);
             auto* expected_steps = reinterpret_cast<float*>(memory().other_expected);
             plain_quantize<<<count, 256>>>(in, expected, expected_steps, n);
             spoil(out, size_t{count} * n);
             spoil(steps, count * sizeof *steps);
             launch(nullptr);
             return agree(out, expected, size_t{count} * n, 1) &&
                    agree(steps, expected_steps, count, 1e-12F);
           }};
  length.each_shape([&]<class Shape>(Shape) {
    made.entries.push_back(
        Shape::template tiled<rows::quantize>("rows::quantize", count, in, out, steps, n));
    made.entries.push_back(Shape::by_hand(handwritten::quantize<typename Shape::template team<n>>,
                                          count, in, out, steps, n));
  });
  return made;
}

}  // namespace

void add_extremes(std::vector<row>& all) {
  add_lengths(all, "argmax", [](auto length, unsigned count) { return argmax_row(length, count); });
  add_lengths(all, "quantize",
              [](auto length, unsigned count) { return quantize_row(length, count); });
}

}  // namespace contest
