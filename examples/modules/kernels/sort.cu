#include "rows.hpp"

#ifdef ECHELON_IMPORT
import stats;
#else
#include <stats.cuh>
#endif

namespace ec = echelon;

struct sort_rows {
  template <class H>
  __device__ void operator()(H h, const float* in, float* out) const {
    out[h.rank()] = stats::sorted<row_length>(in[h.rank()]);
  }
};

void sort(const float* in, float* out, int rows) {
  ec::launch(nullptr, ec::grid_dims(rows) & ec::block_dims<row_length>(), sort_rows{}, in, out);
}
