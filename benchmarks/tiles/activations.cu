// Softmax, and SiLU with a product.
#include "shapes.cuh"

namespace contest {
namespace {

using std::size_t;

__global__ void plain_softmax(const bf16* in, bf16* out, unsigned n) {
  const size_t row = size_t{blockIdx.x} * n;
  const auto e = [=](unsigned i) { return expf(in[row + i]); };
  const float sum = over_row(n, 0, ec::plus{}, e);
  for (unsigned i = threadIdx.x; i < n; i += 256) out[row + i] = e(i) / sum;
}

__global__ void plain_silu(const bf16* in, bf16* out, unsigned n) {
  const size_t row = size_t{blockIdx.x} * n;
  for (unsigned i = threadIdx.x; i < n; i += 256) {
    const float gate = in[2 * row + i];
    out[row + i] = gate / (1 + expf(-gate)) * float(in[2 * row + n + i]);
  }
}

row checked_by(void (*plain)(const bf16*, bf16*, unsigned), unsigned count, unsigned n) {
  return {"", {}, [=, m = memory()](const launcher& launch) {
            plain<<<count, 256>>>(m.first, m.expected, n);
            spoil(m.out, size_t{count} * n * sizeof(bf16));
            launch(nullptr);
            return agree(m.out, m.expected, size_t{count} * n, 1e-12F);
          }};
}

template <class Length>
row softmax_row(Length length, unsigned count) {
  constexpr unsigned n = Length::n;
  const arrays m = memory();
  row made = checked_by(plain_softmax, count, n);
  length.each_shape([&]<class Shape>(Shape) {
    made.entries.push_back(
        Shape::template tiled<rows::softmax>("rows::softmax", count, m.first, m.out, n));
    made.entries.push_back(Shape::by_hand(handwritten::softmax<typename Shape::template team<n>>,
                                          count, m.first, m.out, n));
  });
  return made;
}

template <class Length>
row silu_row(Length, unsigned count) {
  constexpr unsigned n = Length::n;
  const arrays m = memory();
  row made = checked_by(plain_silu, count, n);
  const auto add_forms = [&]<int Runs>(std::integral_constant<int, Runs>) {
    made.entries.push_back(tiled<rows::silu_and_multiply<Runs>>(
        "128x" + std::to_string(Runs),
        ec::block_dims<128>() & ec::cover(Length::n, count).per_thread(8 * Runs),
        [] { return program().specialize("rows::silu_and_multiply", Runs); }, m.first, m.out,
        Length::n));
    using pack = std::conditional_t<n % 8 == 0, handwritten::wide, handwritten::narrow>;
    const dim3 grid((n - 1) / (1024 * Runs) + 1, count);
    made.entries.push_back({"handwritten", "128x" + std::to_string(Runs), [=](cudaStream_t on) {
                              handwritten::silu_and_multiply<pack, Runs * 8 / pack::size>
                                  <<<grid, 128, 0, on>>>(m.first, m.out, n);
                            }});
  };
  add_forms(std::integral_constant<int, 1>{});
  add_forms(std::integral_constant<int, 2>{});
  add_forms(std::integral_constant<int, 4>{});
  return made;
}

}  // namespace

void add_activations(std::vector<row>& all) {
  add_lengths(all, "softmax",
              [](auto length, unsigned count) { return softmax_row(length, count); });
  add_lengths(all, "silu", [](auto length, unsigned count) { return silu_row(length, count); });
}

}  // namespace contest
