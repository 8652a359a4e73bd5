#include "rows.hpp"

#ifdef ECHELON_IMPORT
import stats;
#else
#include <stats.cuh>
#endif

namespace ec = echelon;

struct cumulate_rows {
  template <class H>
  __device__ void operator()(H h, const float* in, float* out) const {
    out[h.rank()] = stats::running_total<row_length>(in[h.rank()]);
  }
};

void cumulate(const float* in, float* out, int rows) {
  ec::launch(nullptr, ec::grid_dims(rows) & ec::block_dims<row_length>(), cumulate_rows{}, in, out);
}
