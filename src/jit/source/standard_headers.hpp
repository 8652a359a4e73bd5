#pragma once

// NVRTC has no standard library. Echelon's headers in echelon/jit/std forward to libcu++ instead.

#include <echelon/linkage.hpp>
#include <map>
#include <string>
#include <string_view>

namespace echelon::ECHELON_DETAIL {

inline constexpr std::string_view standard_folder = "echelon/jit/std/";

/// Thrust includes it for names alone. A source that does is told that it cannot work.
inline constexpr std::string_view only_for_toolkit = "sstream";

/// Echelon's device headers, which every source can include.
const std::map<std::string_view, std::string_view>& embedded_headers();

/// Each name such as `cstdint` or `stdint.h`, with the embedded header that serves it.
const std::map<std::string, std::string_view, std::less<>>& standard_headers();

/// If a compile's `log` says that a header of the host's libraries is missing, why. Else empty.
std::string explain_host_header(std::string_view log);

}  // namespace echelon::ECHELON_DETAIL
