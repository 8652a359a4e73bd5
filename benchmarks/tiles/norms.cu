// The RMS norm against a copy, and with an addition against plain CUDA.
#include "shapes.cuh"

namespace contest {
namespace {

using std::size_t;

/// `more` may be null.
__global__ void plain_norm(const bf16* in, const bf16* more, const bf16* gain, bf16* out, bf16* sum,
                           unsigned n) {
  const size_t row = size_t{blockIdx.x} * n;
  const auto z = [=](unsigned i) -> float {
    return more ? in[row + i] + more[row + i] : in[row + i];
  };
  const float squares = over_row(n, 0, ec::plus{}, [=](unsigned i) { return z(i) * z(i); });
  for (unsigned i = threadIdx.x; i < n; i += 256) {
    sum[row + i] = z(i);
    out[row + i] = z(i) / sqrtf(squares / float(n) + 1e-5F) * float(gain[i]);
  }
}

template <class Length>
row adding_row(Length length, unsigned count) {
  constexpr unsigned n = Length::n;
  const arrays m = memory();
  const size_t size = size_t{count} * n;
  row made{"", {}, [=](const launcher& launch) {
             plain_norm<<<count, 256>>>(m.first, m.second, m.second, m.expected, m.other_expected,
                                        n);
             ec::check(cudaMemcpy(m.out, m.first, size * sizeof(bf16), cudaMemcpyDefault));
             ec::check(cudaMemcpy(m.other_out, m.second, size * sizeof(bf16), cudaMemcpyDefault));
             launch(nullptr);
             return agree(m.out, m.expected, size, 1e-6F) &&
                    agree(m.other_out, m.other_expected, size, 0);
           }};
  length.each_shape([&]<class Shape>(Shape) {
    made.entries.push_back(Shape::template tiled<rows::add_rms_norm>(
        "rows::add_rms_norm", count, m.out, m.other_out, m.second, n));
    made.entries.push_back(
        Shape::by_hand(handwritten::rms_norm<typename Shape::template team<n>, true>, count,
                       m.second, m.out, m.other_out, n));
  });
  return made;
}

/// 2^26 elements in all.
template <class Length>
row copying_row(Length length) {
  constexpr unsigned n = Length::n;
  constexpr unsigned count = (1U << 26) / n;
  constexpr size_t size = size_t{count} * n;
  const arrays m = memory();
  row made{"rms_norm_" + std::to_string(n), {}, [=](const launcher& launch) {
             plain_norm<<<count, 256>>>(m.first, nullptr, m.second, m.expected, m.other_expected,
                                        n);
             spoil(m.out, size * sizeof(bf16));
             launch(nullptr);
             return agree(m.out, m.expected, size, 1e-6F);
           }};
  made.entries = copies_of(size * sizeof(bf16));
  length.each_shape([&]<class Shape>(Shape) {
    made.entries.push_back(Shape::template tiled<rows::rms_norm>("rows::rms_norm", count, m.first,
                                                                 m.second, m.out, n));
  });
  return made;
}

}  // namespace

void add_norms(std::vector<row>& all) {
  add_lengths(all, "add_rms_norm",
              [](auto length, unsigned count) { return adding_row(length, count); });
  all.push_back(copying_row(length<256, shape<32, 1>>{}));
  all.push_back(copying_row(length<1024, shape<32, 4>, shape<128, 1>>{}));
  all.push_back(copying_row(length<4096, shape<128, 4>, shape<256, 2>>{}));
  all.push_back(copying_row(length<16384, shape<256, 8>, shape<512, 4>, shape<1024, 2>>{}));
  all.push_back(copying_row(
      length<32768, shape<512, 8>, shape<1024, 4>, shape<256, 4, 4>, shape<128, 4, 8>>{}));
}

}  // namespace contest
