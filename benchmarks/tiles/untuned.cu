// Types, lengths and blocks that nothing was tuned to, each in one shape, against a copy of as many
// bytes.
#include "shapes.cuh"

namespace contest {
namespace {

using std::size_t;

template <class T>
__global__ void convert(const bf16* from, T* to, size_t size) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) to[i] = static_cast<T>(fabsf(from[i]));
}

/// A row's shares of its sum, or with `Scans` the running totals of those.
template <class T, bool Scans>
__global__ void plain_shares(const T* in, T* out, unsigned n) {
  const size_t row = size_t{blockIdx.x} * n;
  const auto element = [=](unsigned i) { return static_cast<float>(in[row + i]); };
  const float sum = over_row(n, 0, ec::plus{}, element);
  float so_far = 0;
  for (unsigned i = 0; threadIdx.x == 0 && i < n; ++i) {
    so_far = (Scans ? so_far : 0) + element(i);
    out[row + i] = static_cast<T>(so_far / sum);
  }
}

template <class Level, int Runs, bool Scans>
struct shares {
  template <class T>
  __device__ void operator()(auto h, const T* in, T* out, unsigned n) const {
    const auto row = h.rank(Level{}) * n;
    const auto t = ec::tile<16 / sizeof(T), Runs>(h, Level{}, n);
    const auto x = ec::map([](float v) { return v; }, t.load(in + row));
    const auto store = [&](const auto& parts, float sum) {
      t.store(out + row, ec::map([scale = 1 / sum](float v) { return v * scale; }, parts));
    };
    if constexpr (Scans) {
      const auto sums = ec::scan(t, x);
      store(sums.through, sums.total);
    } else {
      store(x, ec::reduce(t, x));
    }
  }
};

template <int Width, int Runs>
struct doubles {
  template <class T, class N>
  __device__ void operator()(auto h, const T* in, T* out, N n) const {
    for (const auto t : ec::tiles<Width, Runs>(h, ec::grid, n)) {
      const auto x = t.load(in);
      t.store(out, ec::map(ec::plus{}, x, x));
    }
  }
};

template <class T>
__global__ void plain_doubles(const T* in, T* out, size_t size) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) out[i] = in[i] + in[i];
}

/// `launch` and `plain` take the input and the output. The first holds magnitudes.
template <class T>
row untuned_row(const std::string& name, size_t size, auto launch, auto plain) {
  const arrays m = memory();
  T* const in = reinterpret_cast<T*>(m.other_expected);
  T* const out = reinterpret_cast<T*>(m.out);
  T* const expected = reinterpret_cast<T*>(m.expected);
  std::vector<entry> entries = copies_of(size * sizeof(T));
  entries.push_back({"echelon", "", [=](cudaStream_t on) { launch(on, in, out); }});
  return {"untuned_" + name, entries, [=](const launcher& tried) {
            convert<<<static_cast<unsigned>(size / 256 + 1), 256>>>(m.first, in, size);
            plain(in, expected);
            spoil(out, size * sizeof(T));
            tried(nullptr);
            return agree(out, expected, size, 1e-6F);
          }};
}

template <class T, int Runs, bool Scans = false, class Level>
row shares_row(const std::string& name, unsigned n, Level level, auto block) {
  const unsigned count = static_cast<unsigned>((size_t{1} << 27) / sizeof(T) / n / 64 * 64);
  return untuned_row<T>(
      name + '_' + std::to_string(n), size_t{count} * n,
      [=](cudaStream_t on, const T* in, T* out) {
        ec::launch(on, block & ec::cover(count).per(level), shares<Level, Runs, Scans>{}, in, out,
                   n);
      },
      [=](const T* in, T* out) { plain_shares<T, Scans><<<count, 256>>>(in, out, n); });
}

template <class T, int Width, int Runs, class N>
row doubles_row(const std::string& name, N n, auto h) {
  const auto size = static_cast<size_t>(n);
  return untuned_row<T>(
      name, size,
      [=](cudaStream_t on, const T* in, T* out) {
        ec::launch(on, h, doubles<Width, Runs>{}, in, out, n);
      },
      [=](const T* in, T* out) {
        plain_doubles<<<static_cast<unsigned>(size / 256 + 1), 256>>>(in, out, size);
      });
}

}  // namespace

void add_untuned(std::vector<row>& all) {
  using ec::block, ec::block_dims;
  all.push_back(shares_row<__half, 1>("half_lanes", 64, ec::lanes<8>, block_dims<256>()));
  all.push_back(shares_row<__half, 3>("half_warp", 768, ec::warp, block_dims<256>()));
  all.push_back(shares_row<__half, 4>("half_run_time", 5120, block, block_dims(160)));
  all.push_back(shares_row<bf16, 4>("bf16_half_empty", 4104, block, block_dims<256>()));
  all.push_back(shares_row<bf16, 3>("bf16_ragged_block", 2564, block, block_dims(108)));
  all.push_back(shares_row<float, 2>("float_warpgroup", 896, ec::warpgroup, block_dims<256>()));
  all.push_back(shares_row<float, 7>("float", 7168, block, block_dims<256>()));
  all.push_back(shares_row<float, 4>("float_run_time", 3001, block, block_dims(192)));
  all.push_back(shares_row<float, 4, true>("float_scan", 4096, block, block_dims<256>()));
  all.push_back(shares_row<bf16, 2, true>("bf16_scan", 2000, block, block_dims<128>()));

  const int n = 50'000'017;
  all.push_back(
      doubles_row<__half, 8, 1>("half_prime", n, block_dims(192) & ec::cover(n).per_thread(8)));
  all.push_back(
      doubles_row<float, 8, 1>("float_wide", n, block_dims<128>() & ec::cover(n).per_thread(8)));
  all.push_back(doubles_row<float, 4, 4>("float_few_blocks", long{n},
                                         block_dims<512>() & ec::grid_dims(528)));
}

}  // namespace contest
