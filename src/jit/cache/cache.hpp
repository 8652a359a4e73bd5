#pragma once

#include <functional>
#include <memory>

#include "jit/cache/artifact.hpp"

namespace echelon::ECHELON_DETAIL {

struct served {
  std::shared_ptr<const artifact> made;
  bool from_cache;
};

/// The artifact for `key` from memory, from disk, or from `build`. Threads that ask for one key
/// wait for each other, so it is built once. With no key it is just built.
served serve(const std::optional<std::string>& key, const std::function<artifact()>& build);

}  // namespace echelon::ECHELON_DETAIL
