#include "rows.hpp"

#ifdef ECHELON_IMPORT
import stats;
#else
#include <stats.cuh>
#endif

namespace ec = echelon;

struct center_rows {
  template <class H>
  __device__ void operator()(H h, const float* in, float* out) const {
    const float value = in[h.rank()];
    out[h.rank()] = value - stats::total<row_length>(value) / row_length;
  }
};

void center(const float* in, float* out, int rows) {
  ec::launch(nullptr, ec::grid_dims(rows) & ec::block_dims<row_length>(), center_rows{}, in, out);
}
