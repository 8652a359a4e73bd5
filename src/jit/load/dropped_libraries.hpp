#pragma once

// Unloading a library waits for all work on the GPU, stalls the launches of other threads
// meanwhile, and ends open captures. Loading a kernel waits too. So a library that is dropped stays
// until the next one is loaded.

#include "driver/driver.hpp"

namespace echelon::ECHELON_DETAIL {

void drop_library(const driver_api& api, CUlibrary library);

/// Leaves every capture open.
void unload_dropped(const driver_api& api);

}  // namespace echelon::ECHELON_DETAIL
