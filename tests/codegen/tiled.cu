// The kernels that the manual teaches with tiles, for their machine code.
#include <cuda_bf16.h>

#include <cuda/std/cstddef>
#include <cuda/std/type_traits>

#ifdef ECHELON_IMPORT
import echelon.collectives;
#else
#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>
#endif

#include "kernels/rows.cuh"
#include "tiles/elementwise.cuh"

/// Its runs are longer than an access.
struct widen_bytes {
  __device__ void operator()(auto h, const signed char* in, float* out, unsigned n) const {
    for (const auto t : echelon::tiles<16>(h, echelon::grid, n)) t.store(out, t.load(in));
  }
};

void launch_all(const __nv_bfloat16* in, __nv_bfloat16* out, signed char* bytes, float* steps,
                unsigned n) {
  const auto launch = [n](auto kernel, auto... args) {
    echelon::launch(nullptr, echelon::grid_dims(n) & echelon::block_dims<256>(), kernel, args...);
  };
  const signed char* const bytes_in = bytes;
  launch(add<8, 1>{}, in, in, out, std::size_t{n});
  launch(add<16, 2>{}, bytes_in, bytes_in, bytes, std::size_t{n});
  launch(widen_bytes{}, bytes_in, steps, n);
  launch(rows::rms_norm<2>{}, in, in, out, n);
  launch(rows::add_rms_norm<2>{}, out, out, in, n);
  launch(rows::softmax<4>{}, in, out, n);
  launch(rows::silu_and_multiply<1>{}, in, out, n);
  launch(rows::argmax<4>{}, in, &n, n);
  launch(rows::quantize<4>{}, in, bytes, steps, n);
}
