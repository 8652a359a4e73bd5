#pragma once

#include <echelon/linkage.hpp>
#include <string>
#include <vector>

namespace echelon::ECHELON_DETAIL {

/// What some of the toolkit's headers lead to. It changes only with the toolkit, so it is worked
/// out once and remembered.
struct toolkit_reach {
  /// Of every header that they could include.
  std::string digest;
  /// The names that they look for in the include path, where the user's directories come first.
  std::vector<std::string> searched;
  /// Those that they find beside themselves.
  std::vector<std::string> beside;
  /// The hundreds of files that were read, and their `stamps_of`. Each folder is followed by the
  /// names in it, which are found faster than whole paths, and each of those by a NUL.
  std::string files{};
  std::string stamps{};
};

/// A digest that changes when one of the files does.
std::string stamps_of(const std::string& files);

/// Follows the includes of the files `entries` through `directories`.
toolkit_reach scan_toolkit(const std::vector<std::string>& entries,
                           const std::vector<std::string>& directories);

}  // namespace echelon::ECHELON_DETAIL
