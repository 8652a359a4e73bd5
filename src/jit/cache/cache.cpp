#include "jit/cache/cache.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <echelon/error.hpp>
#include <iomanip>
#include <mutex>

#include "jit/cache/disk_store.hpp"
#include "jit/options/values.hpp"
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

recent_slots<memory_slot>& memory() {
  static recent_slots<memory_slot> slots(64);
  return slots;
}

std::mutex options_mutex;
std::optional<jit::cache_options> chosen_options;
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

bool is_current(const artifact& made) { return made.depends_on && still_hold(*made.depends_on); }

}  // namespace

ECHELON_JOINED served serve(const std::optional<std::string>& key,
                            const std::function<artifact()>& build) {
  const auto built = [&] {
    ++builds;
    return std::make_shared<const artifact>(build());
  };
  const jit::cache_options options = jit::get_cache_options();
  if (!key || !options.enabled) return {built(), false};

  const std::shared_ptr<memory_slot> slot = memory().at(*key);
  const std::scoped_lock lock(slot->building);
  if (slot->made && is_current(*slot->made)) {
    ++memory_hits;
    return {slot->made, true};
  }
  const disk_store disk(options);
  if (auto stored = to_artifact(disk.load(*key).value_or(record()));
      stored && is_current(*stored)) {
    ++disk_hits;
    slot->made = std::make_shared<const artifact>(std::move(*stored));
    return {slot->made, true};
  }
  slot->made = built();
  if (slot->made->depends_on) disk.store(*key, to_record(*slot->made));
  return {slot->made, false};
}

}  // namespace ECHELON_DETAIL

ECHELON_JOINED void jit::set_cache_options(const cache_options& options) {
  cache_options fixed = options;
  if (!fixed.directory.empty()) fixed.directory = std::filesystem::absolute(fixed.directory);
  const std::scoped_lock lock(detail::options_mutex);
  detail::chosen_options = fixed;
  detail::memory().clear();
}

ECHELON_JOINED jit::cache_options jit::get_cache_options() {
  const std::scoped_lock lock(detail::options_mutex);
  cache_options options = detail::chosen_options.value_or(cache_options());
  if (!detail::chosen_options) {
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
