#pragma once

#include <echelon/check.hpp>
#include <echelon/error.hpp>
#include <string>

namespace echelon::ECHELON_DETAIL {

/// A status as its name and description.
std::string describe(cudaError_t status);
std::string describe(CUresult status);

/// What `check` and `check_no_throw` do with a failure of any library.
[[noreturn]] void throw_failure(const std::string& description, int code, cuda_api api,
                                call_site site);
void log_failure(const std::string& description, call_site site);

}  // namespace echelon::ECHELON_DETAIL
