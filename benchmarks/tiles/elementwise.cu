// `y = a + b`, for elements of each size.
#include <cub/device/device_transform.cuh>

#include "shapes.cuh"
// It needs the import.
#include "elementwise.cuh"

namespace contest {
namespace {

using std::size_t;

/// `a + b` in the type `Sum`.
template <class Sum>
struct sum_as {
  template <class A>
  __host__ __device__ Sum operator()(A a, Sum b) const {
    return static_cast<Sum>(static_cast<Sum>(a) + b);
  }
};

template <class T, int Width>
struct alignas(sizeof(T) * Width) pack {
  T at[Width];
};

template <class A, class B, int Width>
__device__ pack<B, Width> sum_of(pack<A, Width> a, pack<B, Width> b) {
  if constexpr (sizeof(B) == 1) {
    for (int i = 0; i < Width; i += 4) {
      auto& word = reinterpret_cast<unsigned&>(b.at[i]);
      word = __vadd4(word, reinterpret_cast<unsigned&>(a.at[i]));
    }
  } else if constexpr (sizeof(B) == 2) {
    for (int i = 0; i < Width; i += 2)
      reinterpret_cast<__nv_bfloat162&>(b.at[i]) += reinterpret_cast<__nv_bfloat162&>(a.at[i]);
  } else {
    for (int i = 0; i < Width; ++i) b.at[i] = sum_as<B>{}(a.at[i], b.at[i]);
  }
  return b;
}

/// Whole packs only.
template <class A, class B, int Width, unsigned Threads, int Runs>
__global__ void __launch_bounds__(Threads)
    wide_add(const A* __restrict__ a, const B* __restrict__ b, B* __restrict__ y, size_t packs) {
  using bits_a = std::conditional_t<sizeof(A) * Width == 16, uint4, uint2>;
  const size_t first = size_t{blockIdx.x} * Threads * Runs + threadIdx.x;
  bits_a left[Runs];
  uint4 right[Runs];
  for (size_t r = 0, i = first; r < Runs && i < packs; ++r, i += Threads) {
    left[r] = reinterpret_cast<const bits_a*>(a)[i];
    right[r] = reinterpret_cast<const uint4*>(b)[i];
  }
  for (size_t r = 0, i = first; r < Runs && i < packs; ++r, i += Threads) {
    reinterpret_cast<uint4*>(y)[i] =
        cuda::std::bit_cast<uint4>(sum_of(cuda::std::bit_cast<pack<A, Width>>(left[r]),
                                          cuda::std::bit_cast<pack<B, Width>>(right[r])));
  }
}

template <class A, class B>
__global__ void plain_add(const A* a, const B* b, B* y, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = sum_as<B>{}(a[i], b[i]);
}

/// With a `skew` of 1, the arrays start 1, 3 and 5 elements late.
template <class A, class B>
row sum_row(const std::string& name, size_t n, size_t skew) {
  constexpr int width = 16 / sizeof(B);
  const A* a = reinterpret_cast<const A*>(memory().first) + skew;
  const B* b = reinterpret_cast<const B*>(memory().second) + 3 * skew;
  B* y = reinterpret_cast<B*>(memory().out) + 5 * skew;
  const auto blocks = [n](size_t each) { return static_cast<unsigned>((n - 1) / each + 1); };

  row made{name, {}, [=](const launcher& launch) {
             const size_t bytes = (n + 64) * sizeof(B);
             ec::check(cudaMemset(memory().out, 0x55, bytes));
             ec::check(cudaMemset(memory().expected, 0x55, bytes));
             plain_add<<<blocks(256), 256>>>(a, b,
                                             reinterpret_cast<B*>(memory().expected) + 5 * skew, n);
             launch(nullptr);
             return agree(reinterpret_cast<const signed char*>(memory().out),
                          reinterpret_cast<const signed char*>(memory().expected), bytes, 0);
           }};
  made.entries.push_back({"cub", "", [=](cudaStream_t on) {
                            ec::check(cub::DeviceTransform::Transform(
                                cuda::std::tuple(a, b), y, static_cast<int>(n), sum_as<B>{}, on));
                          }});
  const auto add_forms = [&]<unsigned Threads, int Runs>(shape<Threads, Runs> tried) {
    made.entries.push_back(tiled<add<width, Runs>>(
        tried.name(), ec::block_dims<Threads>() & ec::cover(n).per_thread(width * Runs),
        [] { return program().specialize("add", int{16 / sizeof(B)}, Runs); }, a, b, y, n));
    if (skew != 0) return;
    made.entries.push_back({"handwritten", tried.name(), [=](cudaStream_t on) {
                              wide_add<A, B, width, Threads, Runs>
                                  <<<blocks(width * Threads * Runs), Threads, 0, on>>>(a, b, y,
                                                                                       n / width);
                            }});
  };
  length<0, shape<256, 1>, shape<512, 1>, shape<128, 2>, shape<256, 2>, shape<128, 4>>::each_shape(
      add_forms);
  return made;
}

template <class A, class B = A>
void add_sums(std::vector<row>& all, const std::string& type) {
  all.push_back(sum_row<A, B>("large_" + type, size_t{1} << 27, 0));
  all.push_back(sum_row<A, B>("small_" + type, size_t{1} << 21, 0));
  all.push_back(sum_row<A, B>("misaligned_large_" + type, size_t{1} << 27, 1));
  all.push_back(sum_row<A, B>("misaligned_small_" + type, size_t{1} << 21, 1));
}

}  // namespace

void add_elementwise(std::vector<row>& all) {
  add_sums<unsigned char>(all, "bytes");
  add_sums<bf16>(all, "bf16");
  add_sums<float>(all, "float");
  add_sums<double>(all, "double");
  add_sums<bf16, float>(all, "mixed");
}

}  // namespace contest
