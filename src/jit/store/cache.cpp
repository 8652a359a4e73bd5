#include "jit/store/cache.hpp"

#include <atomic>
#include <cstdlib>
#include <echelon/error.hpp>
#include <iomanip>
#include <mutex>
#include <utility>

#include "jit/options/values.hpp"
#include "jit/store/disk_store.hpp"
#include "jit/support/compile_mode.hpp"
#include "jit/support/digest.hpp"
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

/// The slot is locked.
std::optional<served> recall(memory_slot& slot, const disk_store& disk, const cache_keys& keys) {
  if (slot.made) {
    ++memory_hits;
    return served{slot.made, true};
  }
  std::optional<artifact> stored;
  for (const std::string& key : keys.own) {
    if (!stored) stored = to_artifact(disk.load_own(key).value_or(record()));
  }
  if (!stored) stored = to_artifact(disk.load_shipped(keys.shipped).value_or(record()));
  if (!stored) return {};
  ++disk_hits;
  slot.made = std::make_shared<const artifact>(std::move(*stored));
  return served{slot.made, true};
}

std::string key_of_refusal(const cache_keys& keys) { return digest("refusal " + keys.own.back()); }

record to_refusal(const jit::compile_error& refusal) {
  const std::string log = refusal.log();
  const std::string all = refusal.what();
  return {"refusal", all.substr(0, all.size() - log.size() - 1), log};
}

}  // namespace

ECHELON_JOINED std::optional<served> serve_shipped(const std::string& key) {
  const auto slot = memory().at("shipped " + key);
  const std::scoped_lock lock(slot->building);
  return recall(*slot, disk_store(jit::get_cache_options()), {{}, key});
}

ECHELON_JOINED served serve(const cache_keys& keys, const std::function<fresh_artifact()>& build) {
  const jit::cache_options options = jit::get_cache_options();
  const bool in_use = options.enabled && !keys.own.empty();
  const auto slot = in_use ? memory().at(keys.own.back()) : std::make_shared<memory_slot>();
  const compile_mode mode = this_compile_mode();
  const bool only_recalls = mode.only_recalls && !keys.own.empty();
  std::unique_lock lock(slot->building, std::try_to_lock);
  if (!lock && only_recalls) throw cache_miss{keys.own.back()};
  if (!lock) lock.lock();
  const disk_store disk(options);
  if (const std::optional<served> hit = in_use ? recall(*slot, disk, keys) : std::nullopt)
    return *hit;
  const bool keeps_refusals = in_use && mode.is_parallel;
  if (const auto old = keeps_refusals ? disk.load_own(key_of_refusal(keys)) : std::nullopt;
      old && old->size() == 3)
    throw jit::compile_error((*old)[1], (*old)[2]);
  if (only_recalls) throw cache_miss{keys.own.back()};

  ++builds;  // also one that fails
  fresh_artifact fresh = build();
  if (fresh.refusal) {
    if (keeps_refusals && fresh.why_not_cached.empty())
      disk.store(key_of_refusal(keys), to_refusal(*fresh.refusal));
    throw jit::compile_error(*fresh.refusal);
  }
  if (fresh.is_migrated) {
    --builds;
    ++disk_hits;
  }
  if (!options.enabled) fresh.why_not_cached = "the cache is disabled";
  const auto made = std::make_shared<const artifact>(std::move(fresh.made));
  if (fresh.why_not_cached.empty()) {
    slot->made = made;
    disk.store(keys.own.at(fresh.key), to_record(*made));
    disk.store_alias(keys.shipped, keys.own.at(fresh.key));
  }
  return {made, fresh.is_migrated, fresh.why_not_cached};
}

}  // namespace ECHELON_DETAIL

ECHELON_JOINED void jit::set_cache_options(const cache_options& options) {
  cache_options fixed = options;
  if (!fixed.directory.empty()) fixed.directory = std::filesystem::absolute(fixed.directory);
  for (std::filesystem::path& directory : fixed.read_only_directories) {
    if (directory.empty()) throw error("read_only_directories has an empty path");
    directory = std::filesystem::absolute(directory);
  }
  const std::scoped_lock lock(detail::options_mutex);
  delete std::exchange(detail::chosen_options, new cache_options(fixed));
  detail::memory().clear();
}

ECHELON_JOINED jit::cache_options jit::get_cache_options() {
  if (const detail::call_settings* pinned = detail::pinned_settings()) return pinned->cache;
  const std::scoped_lock lock(detail::options_mutex);
  cache_options options =
      detail::chosen_options != nullptr ? *detail::chosen_options : cache_options();
  if (detail::chosen_options == nullptr) {
    options.enabled =
        !detail::setting("ECHELON_CACHE_DISABLE", false, detail::read_boolean, "0 or 1");
    options.max_bytes = detail::setting("ECHELON_CACHE_MAX_BYTES", options.max_bytes,
                                        detail::read_number<std::uint64_t>, "a number of bytes");
    const std::string shipped = detail::environment("ECHELON_CACHE_PATH");
    for (const std::string_view directory : detail::split(shipped, ":"))
      options.read_only_directories.push_back(std::filesystem::absolute(directory));
  }
  if (options.directory.empty()) options.directory = detail::default_directory();
  return options;
}

ECHELON_JOINED jit::cache_statistics jit::get_cache_statistics() {
  return {detail::builds, detail::disk_hits, detail::memory_hits};
}

}  // namespace echelon
