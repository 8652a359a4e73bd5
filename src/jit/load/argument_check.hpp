#pragma once

#include <echelon/jit/signature.hpp>

#include "launch/diagnosis.hpp"

namespace echelon::ECHELON_DETAIL {

/// A kernel's parameters. An `extern "C"` kernel has no types, but may have forms.
struct parameter_facts {
  std::vector<size_t> sizes;
  std::vector<std::string> types;
  /// See `artifact::parameter_forms`.
  std::string forms;
  /// The user gave a signature. Written arguments have been converted to it.
  bool are_stated;
  /// The arguments are a list, of which only the numbers convert.
  bool are_for_list;
  /// It is a `typed_kernel`, of which no parameter takes the bytes of another kind of value.
  bool are_declared = false;

  [[nodiscard]] bool starts_with_hierarchy() const;
};

/// Why `arguments` cannot be copied into the parameters. A pure function. `skipped` is 1 if the
/// first of both is the hierarchy, which messages do not count.
fault find_argument_fault(const parameter_facts& parameters, type_list arguments, u64 variant,
                          size_t skipped);

/// For `convert_numbers`, of `arguments` that have no fault. Empty if it has nothing to do.
std::string conversions_for(const parameter_facts& parameters, type_list arguments, size_t skipped);

}  // namespace echelon::ECHELON_DETAIL
