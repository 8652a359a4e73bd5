#pragma once

#include <echelon/jit/check.hpp>
#include <string>
#include <vector>

namespace echelon::ECHELON_DETAIL {

std::string describe(nvrtcResult status);
/// For an `nvJitLinkResult` that is a failure.
std::string describe_linker(int status);

/// What a C interface takes for a list of flags.
inline std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return pointers;
}

}  // namespace echelon::ECHELON_DETAIL
