// Each kernel's name ends in the number of named barriers that it is to be charged for.
#include <echelon/hierarchy.hpp>

namespace ec = echelon;

template <unsigned Threads>
using line = decltype(ec::make_hierarchy(ec::block_dims<Threads>()));

extern "C" {
__global__ void warpgroups_3(line<256> h) { h.sync(ec::warpgroup); }
__global__ void warpgroups_4(line<384> h) { h.sync(ec::warpgroup); }
__global__ void pairs_3(line<128> h) { h.sync(ec::warps<2>); }
__global__ void run_time_9(decltype(ec::make_hierarchy(ec::block_dims(1))) h) {
  h.sync(ec::warpgroup);
}
}
