#pragma once

// The `__global__` function that runs a specialised functor.

#include <echelon/jit/specialization.hpp>

#include "jit/source/template_arguments.hpp"

namespace echelon::ECHELON_DETAIL {

/// The header that an entry point needs.
inline constexpr const char* entry_header = "echelon/jit/entry.hpp";

struct functor_text {
  std::string name;
  /// Code to compile along with it.
  std::string checks;
};

/// `name<values...>`. Throws unless `name` is identifiers joined by `::`.
functor_text functor_of(std::string_view name, template_arguments values);

/// The kernel is named after the functor, for profilers and for errors.
std::string kernel_name(std::string_view functor);

/// Its text, which follows the source.
std::string entry_point(const std::string& functor, const specialization_key& key,
                        size_t type_count);

/// See `launch_request`.
struct functor_needs {
  u64 storage_bytes = 0;
  std::string roles;
};

/// From the symbols of the code's kernels.
functor_needs needs_among(std::span<const std::string> kernels);

}  // namespace echelon::ECHELON_DETAIL
