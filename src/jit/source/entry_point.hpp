#pragma once

// The `__global__` function that runs a specialised functor.

#include <echelon/jit/specialization.hpp>

namespace echelon::ECHELON_DETAIL {

/// `name<arguments...>`. Throws unless `name` is identifiers joined by `::`.
std::string functor_name(std::string_view name, const std::vector<std::string>& arguments);

/// The kernel is named after the functor, for profilers and for errors.
std::string kernel_name(std::string_view functor);

/// Its text, which follows the source and needs `echelon/jit/entry.hpp`.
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
