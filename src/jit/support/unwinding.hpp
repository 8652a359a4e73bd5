#pragma once

#include <echelon/linkage.hpp>

namespace echelon::ECHELON_DETAIL {

/// Whether an exception thrown here would leave the function whose `__builtin_frame_address(0)` is
/// `frame` having run only destructors. It would not within any `try` block or `noexcept` function.
bool can_unwind_past(const void* frame);

}  // namespace echelon::ECHELON_DETAIL
