// C = A * transpose(B) on tensor cores, in CuTe, as it would be written for nvcc.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cute/tensor.hpp>
#include <type_traits>

template <class In, int Depth>
__global__ void product(const int8_t* a, const int8_t* b, float* c, int n) {
  using namespace cute;
  static_assert(std::is_same_v<In, half_t>);
  using side = Int<32>;
  const auto whole = [&](const int8_t* values, unsigned tile) {
    const Tensor matrix =
        make_tensor(make_gmem_ptr(values), make_shape(n, Int<Depth>{}), LayoutRight{});
    return local_tile(matrix, Shape<side, Int<Depth>>{}, make_coord(tile, 0));
  };
  __shared__ In shared[2][32 * Depth];
  Tensor left = make_tensor(make_smem_ptr(shared[0]), Layout<Shape<side, Int<Depth>>>{});
  Tensor right = make_tensor(make_smem_ptr(shared[1]), left.layout());
  for (int i = threadIdx.x; i < size(left); i += blockDim.x) {
    left(i) = In(float(whole(a, blockIdx.x)(i)));
    right(i) = In(float(whole(b, blockIdx.y)(i)));
  }
  __syncthreads();

  const auto mma = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_2, _2>>{});
  const auto mine = mma.get_slice(threadIdx.x);
  Tensor result = make_tensor(make_gmem_ptr(c), make_shape(n, n), LayoutRight{});
  Tensor out =
      mine.partition_C(local_tile(result, Shape<side, side>{}, make_coord(blockIdx.x, blockIdx.y)));
  Tensor from_left = mine.partition_fragment_A(left);
  Tensor from_right = mine.partition_fragment_B(right);
  Tensor sums = mine.make_fragment_C(out);
  copy(mine.partition_A(left), from_left);
  copy(mine.partition_B(right), from_right);
  clear(sums);
  gemm(mma, from_left, from_right, sums);
  copy(sums, out);
}
