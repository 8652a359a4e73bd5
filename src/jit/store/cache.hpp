#pragma once

#include <echelon/jit/error.hpp>
#include <functional>
#include <memory>
#include <optional>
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
  /// In place of code: why the compiler refuses the source, as it always will.
  std::optional<jit::compile_error> refusal{};
};

struct served {
  std::shared_ptr<const artifact> made;
  bool from_cache = false;
  std::string why_not_cached{};
  /// Compiles of one program that agree in this read the same headers with the same options. Empty
  /// if that is not known.
  std::string origin{};
};

struct cache_keys {
  /// For the user's own cache. The last is the most particular.
  std::vector<std::string> own;
  /// For shipped ones. It leaves out what differs from machine to machine.
  std::string shipped;
};

/// See `compile_mode`.
struct cache_miss {
  std::string key;
};

/// The artifact that `keys` stand for, from memory, from disk, or from `build`. Threads that ask
/// for it wait for each other, so it is built once. With no keys, `build` says why.
served serve(const cache_keys& keys, const std::function<fresh_artifact()>& build);

/// The same from a shipped cache alone.
std::optional<served> serve_shipped(const std::string& key);

}  // namespace echelon::ECHELON_DETAIL
