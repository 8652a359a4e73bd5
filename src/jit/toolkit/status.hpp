#pragma once

#include <echelon/jit/check.hpp>
#include <string>
#include <vector>

namespace echelon::ECHELON_DETAIL {

std::string describe(nvrtcResult status);
std::string describe(nvJitLinkResult status);

/// What a C interface takes for a list of flags.
inline std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return pointers;
}

}  // namespace echelon::ECHELON_DETAIL
