#pragma once

#include <echelon/linkage.hpp>

namespace echelon::ECHELON_DETAIL {

/// The driver's entry point `name` as CUDA `version` defined it, with the legacy meaning of the
/// null stream. Null if there is no driver or it lacks the symbol.
void* driver_symbol(const char* name, int version);

}  // namespace echelon::ECHELON_DETAIL
