#include "rows.hpp"

#ifdef ECHELON_IMPORT
import stats;
#else
#include <stats.cuh>
#endif

namespace ec = echelon;

struct harmonic_rows {
  template <class H>
  __device__ void operator()(H h, const float* in, float* out) const {
    out[h.rank()] = stats::amplitude<row_length>(in[h.rank()], 3);
  }
};

void harmonic(const float* in, float* out, int rows) {
  ec::launch(nullptr, ec::grid_dims(rows) & ec::block_dims<row_length>(), harmonic_rows{}, in, out);
}
