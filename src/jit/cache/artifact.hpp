#pragma once

#include <map>

#include "jit/cache/dependencies.hpp"
#include "jit/cache/record.hpp"

namespace echelon::ECHELON_DETAIL {

/// What a compile or a link made.
struct artifact {
  std::string bytes;
  std::string log;
  std::map<std::string, std::string, std::less<>> lowered_names;
  /// What it was made from, beyond its key. If that is not known, it must not be cached.
  std::optional<dependencies> depends_on = dependencies();
};

record to_record(const artifact& made);

/// Nothing if the fields are not those of an artifact.
std::optional<artifact> to_artifact(record fields);

}  // namespace echelon::ECHELON_DETAIL
