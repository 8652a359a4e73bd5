// Every call against the host, in each kind of block that has an algorithm of its own.
#define TEST_COLLECTIVES
#include "support/test.hpp"
// The kernels need the import.
#include "collectives/agrees.hpp"

namespace {

using kinds::composition;
using floats = kinds::numbers<float, ec::plus>;
using ints = kinds::numbers<int, ec::plus>;

template <class Kind, class... Blocks>
void check_blocks(Blocks... blocks) {
  (check_collectives<Kind>(ec::block, ec::grid_dims(3) & blocks), ...);
}

__global__ void with_a_fragment(decltype(ec::make_hierarchy(ec::block_dims<96>())) h, int* out) {
  out[threadIdx.x] = ec::inclusive_scan(h, ec::block, 1);
}

}  // namespace

TEST_CASE("a static block is right, whole warps or not", "[gpu]") {
  need_gpu();
  check_blocks<composition>(ec::block_dims<20>(), ec::block_dims<8, 4, 4>(),
                            ec::block_dims<7, 5, 3>(), ec::block_dims<32, 12>(),
                            ec::block_dims<1024>());
  check_blocks<floats>(ec::block_dims<128>(), ec::block_dims<200>(), ec::block_dims<384>(),
                       ec::block_dims<32, 32>());
  check_blocks<ints>(ec::block_dims<48>(), ec::block_dims<128>(), ec::block_dims<1024>());
  check_blocks<kinds::product>(ec::block_dims<96>(), ec::block_dims<330>());
  check_blocks<kinds::splicing<4>>(ec::block_dims<80>(), ec::block_dims<640>());
  check_blocks<kinds::splicing<70>>(ec::block_dims<256>());
  check_blocks<floats>(ec::block_dims<32, ec::dynamic>(5));
}

TEST_CASE("the sub-groups of a static block are right, with a partial last one too", "[gpu]") {
  need_gpu();
  const auto whole = ec::grid_dims(2) & ec::block_dims<32, 12>();
  check_collectives<composition>(ec::lanes<8>, whole);
  check_collectives<composition>(ec::warp, whole);
  check_collectives<floats>(ec::warp, whole);
  check_collectives<composition>(ec::warpgroup, whole);
  check_collectives<ints>(ec::warps<6>, whole);
  check_collectives<composition>(ec::warps<8>, whole);
  check_collectives<composition>(ec::warps<2>, ec::grid_dims(2) & ec::block_dims<1000>());
  check_collectives<floats>(ec::lanes<16>, ec::grid_dims(2) & ec::block_dims<50>());
  check_collectives<floats>(ec::warpgroup, ec::grid_dims(2) & ec::block_dims<100>());
}

TEST_CASE("a static cluster is right", "[gpu]") {
  need_gpu(9);
  check_collectives<composition>(ec::cluster,
                                 ec::grid_dims(3) & ec::cluster_dims<4>() & ec::block_dims<256>());
  check_collectives<floats>(ec::cluster,
                            ec::grid_dims(3) & ec::cluster_dims<2, 3>() & ec::block_dims<24>());
}

TEST_CASE("a __global__ function needs only the block", "[gpu]") {
  need_gpu();
  const device_array<int> out(96);
  with_a_fragment<<<1, 96>>>({}, out.data());
  CHECK(out.to_host().back() == 96);
}
