#pragma once

// What the name of a pointer's type says of the memory that it leads to.

#include <cstddef>
#include <echelon/linkage.hpp>
#include <string_view>

namespace echelon::ECHELON_DETAIL {

/// Whether two pointers are to numbers of another kind or width. In C++ bytes stand for anything,
/// and a host that has no type for a small float holds its bits in a `short`. A type that
/// `is_named` needs no such stand-in.
bool points_elsewhere(std::string_view parameter, std::string_view argument, bool is_named);

/// What a pointer's address must be a multiple of. It is 1 for a struct, whose name does not say.
std::size_t alignment_for(std::string_view pointer);

}  // namespace echelon::ECHELON_DETAIL
