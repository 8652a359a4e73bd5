#include "jit/toolkit/status.hpp"

#include <array>

#include "status/status.hpp"
#include "support/text.hpp"

namespace echelon {

std::string detail::describe(nvrtcResult status) { return nvrtcGetErrorString(status); }

// nvJitLink has no function that names its results.
std::string detail::describe(nvJitLinkResult status) {
  constexpr std::array names{"UNRECOGNIZED_OPTION", "MISSING_ARCH",         "INVALID_INPUT",
                             "PTX_COMPILE",         "NVVM_COMPILE",         "INTERNAL",
                             "THREADPOOL",          "UNRECOGNIZED_INPUT",   "FINALIZE",
                             "NULL_INPUT",          "INCOMPATIBLE_OPTIONS", "INCORRECT_INPUT_TYPE",
                             "ARCH_MISMATCH",       "OUTDATED_LIBRARY",     "MISSING_FATBIN",
                             "UNRECOGNIZED_ARCH",   "UNSUPPORTED_ARCH",     "LTO_NOT_ENABLED"};
  const auto number = static_cast<std::size_t>(status);
  return number <= names.size() ? detail::concat("NVJITLINK_ERROR_", names.at(number - 1))
                                : detail::concat("nvJitLinkResult ", number);
}

void check(nvrtcResult status, const char* call, const char* file, int line) {
  if (status != NVRTC_SUCCESS)
    detail::throw_failure(nvrtcGetErrorString(status), status, {call, file, line});
}

void check(nvJitLinkResult status, const char* call, const char* file, int line) {
  if (status != NVJITLINK_SUCCESS)
    detail::throw_failure(detail::describe(status), status, {call, file, line});
}

bool check_no_throw(nvrtcResult status, const char* call, const char* file, int line) noexcept {
  if (status != NVRTC_SUCCESS) detail::log_failure(nvrtcGetErrorString(status), {call, file, line});
  return status == NVRTC_SUCCESS;
}

bool check_no_throw(nvJitLinkResult status, const char* call, const char* file, int line) noexcept {
  if (status != NVJITLINK_SUCCESS)
    detail::log_failure(detail::describe(status), {call, file, line});
  return status == NVJITLINK_SUCCESS;
}

}  // namespace echelon
