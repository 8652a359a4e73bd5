#include "rows.hpp"

#ifdef ECHELON_IMPORT
import stats;
#else
#include <stats.cuh>
#endif

namespace ec = echelon;

struct rank_rows {
  template <class H>
  __device__ void operator()(H h, const float* in, float* out) const {
    __shared__ float ascending[row_length];
    const float value = in[h.rank()];
    ascending[h.rank(ec::thread, ec::block)] = stats::sorted<row_length>(value);
    __syncthreads();
    out[h.rank()] = static_cast<float>(stats::count_below(ascending, row_length, value));
  }
};

void rank(const float* in, float* out, int rows) {
  ec::launch(nullptr, ec::grid_dims(rows) & ec::block_dims<row_length>(), rank_rows{}, in, out);
}
