#pragma once

#include <nvrtc.h>

#include <echelon/check.hpp>
#include <echelon/linkage.hpp>

#if __has_include(<nvJitLink.h>)
#include <nvJitLink.h>
#endif

namespace echelon {

/// `check` for NVRTC.
void check(nvrtcResult status, const char* call = nullptr, const char* file = __builtin_FILE(),
           int line = __builtin_LINE());

/// `check_no_throw` for NVRTC.
bool check_no_throw(nvrtcResult status, const char* call = nullptr,
                    const char* file = __builtin_FILE(), int line = __builtin_LINE()) noexcept;

namespace ECHELON_DETAIL {

// The library may have been built without nvJitLink's header.
void check_linker(int status, const char* call, const char* file, int line);
bool check_linker_no_throw(int status, const char* call, const char* file, int line) noexcept;

}  // namespace ECHELON_DETAIL

#if __has_include(<nvJitLink.h>)

/// `check` for nvJitLink.
inline void check(nvJitLinkResult status, const char* call = nullptr,
                  const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  detail::check_linker(status, call, file, line);
}

/// `check_no_throw` for nvJitLink.
inline bool check_no_throw(nvJitLinkResult status, const char* call = nullptr,
                           const char* file = __builtin_FILE(),
                           int line = __builtin_LINE()) noexcept {
  return detail::check_linker_no_throw(status, call, file, line);
}

#endif

}  // namespace echelon
