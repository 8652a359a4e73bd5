#pragma once

// NVVM IR, as text or as bitcode.

#include <echelon/linkage.hpp>
#include <string>
#include <string_view>

namespace echelon::ECHELON_DETAIL {

bool is_bitcode(std::string_view ir);

bool may_need_libdevice(std::string_view ir);

/// Clean text, or whole bitcode. Throws for anything else.
std::string clean_ir(std::string_view ir);

}  // namespace echelon::ECHELON_DETAIL
