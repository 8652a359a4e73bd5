#include "jit/tools/status.hpp"

#include <array>

#include "status/status.hpp"
#include "support/text.hpp"

namespace echelon {

std::string detail::describe(nvrtcResult status) { return nvrtcGetErrorString(status); }

// nvJitLink has no function that names its results.
std::string detail::describe_linker(int status) {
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
    detail::throw_failure(nvrtcGetErrorString(status), status, cuda_api::nvrtc, {call, file, line});
}

void detail::check_linker(int status, const char* call, const char* file, int line) {
  if (status != 0)
    detail::throw_failure(describe_linker(status), status, cuda_api::nvjitlink, {call, file, line});
}

bool check_no_throw(nvrtcResult status, const char* call, const char* file, int line) noexcept {
  if (status != NVRTC_SUCCESS) detail::log_failure(nvrtcGetErrorString(status), {call, file, line});
  return status == NVRTC_SUCCESS;
}

bool detail::check_linker_no_throw(int status, const char* call, const char* file,
                                   int line) noexcept {
  if (status != 0) detail::log_failure(describe_linker(status), {call, file, line});
  return status == 0;
}

}  // namespace echelon
