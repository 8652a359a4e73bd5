#pragma once

// Readable names of kernels and types.

#include <echelon/linkage.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace echelon::ECHELON_DETAIL {

/// The C++ spelling of a mangled type or symbol.
std::string demangle(const char* mangled);

struct function_name {
  std::string name;
  /// Empty for an `extern "C"` symbol, which does not tell.
  std::vector<std::string> parameters;
};

/// Splits a kernel's symbol into its name in the source and its parameter types.
function_name describe_symbol(const std::string& symbol);

/// The name of `T` in the text of `signature_naming<T>()`.
std::string type_in_signature(std::string_view signature);

}  // namespace echelon::ECHELON_DETAIL
