#pragma once

#include <memory>

#include "jit/source/toolkit_reach.hpp"

namespace echelon::ECHELON_DETAIL {

/// `scan_toolkit` for the toolkit in use. It is remembered, in memory and on disk, for as long as
/// the files `entries` stay as they are. An upgrade replaces them.
std::shared_ptr<const toolkit_reach> remembered_reach(const std::vector<std::string>& entries);

}  // namespace echelon::ECHELON_DETAIL
