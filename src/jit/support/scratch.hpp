#pragma once

#include <echelon/linkage.hpp>
#include <filesystem>

namespace echelon::ECHELON_DETAIL {

/// A name not used before, in a private directory that is removed when the process ends. Those of
/// processes that were killed are removed when the next one starts. Throws `std::system_error`.
std::filesystem::path scratch_path();

}  // namespace echelon::ECHELON_DETAIL
