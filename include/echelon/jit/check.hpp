#pragma once

#include <nvJitLink.h>
#include <nvrtc.h>

#include <echelon/check.hpp>

namespace echelon {

/// `check` for NVRTC.
void check(nvrtcResult status, const char* call = nullptr, const char* file = __builtin_FILE(),
           int line = __builtin_LINE());

/// `check` for nvJitLink.
void check(nvJitLinkResult status, const char* call = nullptr, const char* file = __builtin_FILE(),
           int line = __builtin_LINE());

/// `check_no_throw` for NVRTC.
bool check_no_throw(nvrtcResult status, const char* call = nullptr,
                    const char* file = __builtin_FILE(), int line = __builtin_LINE()) noexcept;

/// `check_no_throw` for nvJitLink.
bool check_no_throw(nvJitLinkResult status, const char* call = nullptr,
                    const char* file = __builtin_FILE(), int line = __builtin_LINE()) noexcept;

}  // namespace echelon
