// Built for sm_80 and for sm_75, which has no instruction that reduces a warp. A newer GPU runs it
// from PTX.
#define TEST_COLLECTIVES
#include "support/test.hpp"
// The kernels need the import.
#include "collectives/agrees.hpp"

namespace {

/// A kind of this build's own, so that the linker cannot pick another's kernel.
struct own_ints : kinds::numbers<int, ec::plus> {};

}  // namespace

TEST_CASE("in code for sm_" ARCHITECTURE " a cluster is one block", "[gpu]") {
  need_gpu(8);
  check_collectives<own_ints>(ec::cluster, ec::grid_dims(2) & ec::block_dims(333));
  check_collectives<own_ints>(ec::cluster, ec::grid_dims(2) & ec::block_dims<256>());
}
