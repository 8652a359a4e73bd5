#include "jit/store/cache.hpp"

#include <atomic>
#include <cstdlib>
#include <echelon/error.hpp>
#include <iomanip>
#include <mutex>
#include <utility>

#include "jit/options/values.hpp"
#include "jit/store/disk_store.hpp"
#include "jit/support/recent_slots.hpp"
#include "support/joined.hpp"
#include "support/text.hpp"

namespace echelon {
namespace ECHELON_DETAIL {
namespace {

struct memory_slot {
  std::mutex building;
  std::shared_ptr<const artifact> made;
};

auto& memory() { return recent_slots<memory_slot, 64>::instance(); }

std::mutex options_mutex;
jit::cache_options* chosen_options =
    nullptr;  // never freed, since a static's destructor may compile
std::atomic<std::uint64_t> builds, disk_hits, memory_hits;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// `fallback` if the variable is unset or empty.
template <class T, class Read>
T setting(const char* name, T fallback, Read read, const char* expected) {
  const std::string text = environment(name);
  if (trim(text).empty()) return fallback;
  if (const std::optional<T> value = read(trim(text))) return *value;
  throw error(concat(name, " is ", std::quoted(text), ", but must be ", expected));
}

fs::path default_directory() {
  if (const fs::path own = environment("ECHELON_CACHE_DIR"); !own.empty()) return fs::absolute(own);
  // The XDG specification has a relative path ignored.
  if (const fs::path xdg = environment("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "echelon";
  return fs::path(environment("HOME")) / ".cache" / "echelon";
}

}  // namespace

ECHELON_JOINED served serve(const std::vector<std::string>& keys,
                            const std::function<fresh_artifact()>& build) {
  const jit::cache_options options = jit::get_cache_options();
  const bool in_use = options.enabled && !keys.empty();
  const auto slot = in_use ? memory().at(keys.back()) : std::make_shared<memory_slot>();
  const std::scoped_lock lock(slot->building);
  if (slot->made) {
    ++memory_hits;
    return {slot->made, true, ""};
  }
  const disk_store disk(options);
  for (const std::string& key : keys) {
    if (auto stored = to_artifact(in_use ? disk.load(key).value_or(record()) : record())) {
      ++disk_hits;
      slot->made = std::make_shared<const artifact>(std::move(*stored));
      return {slot->made, true, ""};
    }
  }

  ++builds;  // also one that fails
  fresh_artifact fresh = build();
  if (fresh.is_migrated) {
    --builds;
    ++disk_hits;
  }
  if (!options.enabled) fresh.why_not_cached = "the cache is disabled";
  const auto made = std::make_shared<const artifact>(std::move(fresh.made));
  if (fresh.why_not_cached.empty()) {
    slot->made = made;
    disk.store(keys.at(fresh.key), to_record(*made));
  }
  return {made, fresh.is_migrated, fresh.why_not_cached};
}

}  // namespace ECHELON_DETAIL

ECHELON_JOINED void jit::set_cache_options(const cache_options& options) {
  cache_options fixed = options;
  if (!fixed.directory.empty()) fixed.directory = std::filesystem::absolute(fixed.directory);
  const std::scoped_lock lock(detail::options_mutex);
  delete std::exchange(detail::chosen_options, new cache_options(fixed));
  detail::memory().clear();
}

ECHELON_JOINED jit::cache_options jit::get_cache_options() {
  const std::scoped_lock lock(detail::options_mutex);
  cache_options options =
      detail::chosen_options != nullptr ? *detail::chosen_options : cache_options();
  if (detail::chosen_options == nullptr) {
    options.enabled =
        !detail::setting("ECHELON_CACHE_DISABLE", false, detail::read_boolean, "0 or 1");
    options.max_bytes = detail::setting("ECHELON_CACHE_MAX_BYTES", options.max_bytes,
                                        detail::read_number<std::uint64_t>, "a number of bytes");
  }
  if (options.directory.empty()) options.directory = detail::default_directory();
  return options;
}

ECHELON_JOINED jit::cache_statistics jit::get_cache_statistics() {
  return {detail::builds, detail::disk_hits, detail::memory_hits};
}

}  // namespace echelon
