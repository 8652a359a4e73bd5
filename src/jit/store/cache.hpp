#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "jit/support/artifact.hpp"

namespace echelon::ECHELON_DETAIL {

struct fresh_artifact {
  artifact made;
  /// Unless this is empty, it is not kept.
  std::string why_not_cached{};
  /// Which of the keys it is stored under.
  std::size_t key = 0;
  /// It comes from an earlier release's entry, so it counts as a hit.
  bool is_migrated = false;
};

struct served {
  std::shared_ptr<const artifact> made;
  bool from_cache = false;
  std::string why_not_cached{};
};

/// The artifact that one of `keys` stands for, from memory, from disk, or from `build`. The last
/// key is the most particular. Threads that ask for it wait for each other, so it is built once.
/// With no keys, `build` says why.
served serve(const std::vector<std::string>& keys, const std::function<fresh_artifact()>& build);

}  // namespace echelon::ECHELON_DETAIL
