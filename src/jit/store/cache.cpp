#include "jit/store/cache.hpp"

#include <cstdlib>
#include <echelon/error.hpp>
#include <iomanip>

#include "jit/options/values.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/recent.hpp"
#include "support/joined.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon {
namespace ECHELON_DETAIL {

struct cache_state {
  recent<const artifact> memory{64};
  std::mutex mutex;
  std::optional<jit::cache_options> chosen;
  jit::cache_statistics statistics{};
};

ECHELON_JOINED cache_state& the_cache() {
  static const lasting<cache_state> state;
  static const ending<recent<const artifact>> at_end{state->memory};
  return *state;
}

namespace {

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

std::string key_of_refusal(const cache_keys& keys) { return digest("refusal " + keys.exact()); }

}  // namespace

ECHELON_JOINED std::shared_ptr<const artifact> find_code(const disk_store& disk,
                                                         const cache_keys& keys) {
  if (auto made = the_cache().memory.find(keys.exact())) {
    count_one(&jit::cache_statistics::memory_hits);
    return made;
  }
  std::optional<artifact> stored;
  for (const std::string& key : keys.own) {
    if (!stored) stored = to_artifact(disk.load_own(key).value_or(record()));
  }
  if (!stored) stored = to_artifact(disk.load_shipped(keys.shipped).value_or(record()));
  if (!stored) return nullptr;
  count_one(&jit::cache_statistics::disk_hits);
  return the_cache().memory.keep(keys.exact(),
                                 std::make_shared<const artifact>(std::move(*stored)));
}

ECHELON_JOINED void keep_code(const disk_store& disk, const cache_keys& keys, std::size_t which,
                              const artifact& made) {
  the_cache().memory.keep(keys.exact(), std::make_shared<const artifact>(made));
  disk.store(keys.own.at(which), to_record(made));
  disk.store_alias(keys.shipped, keys.own.at(which));
}

std::optional<jit::compile_error> find_refusal(const disk_store& disk, const cache_keys& keys) {
  const record fields = disk.load_own(key_of_refusal(keys)).value_or(record());
  return fields.size() == 3 ? std::optional(jit::compile_error(fields[1], fields[2]))
                            : std::nullopt;
}

void keep_refusal(const disk_store& disk, const cache_keys& keys,
                  const jit::compile_error& refusal) {
  const std::string log = refusal.log();
  const std::string all = refusal.what();
  disk.store(key_of_refusal(keys), {"refusal", all.substr(0, all.size() - log.size() - 1), log});
}

void count_one(std::uint64_t jit::cache_statistics::* which) {
  const std::scoped_lock lock(the_cache().mutex);
  ++(the_cache().statistics.*which);
}

}  // namespace ECHELON_DETAIL

ECHELON_JOINED void jit::set_cache_options(const cache_options& options) {
  cache_options fixed = options;
  if (!fixed.directory.empty()) fixed.directory = std::filesystem::absolute(fixed.directory);
  for (std::filesystem::path& directory : fixed.read_only_directories) {
    if (directory.empty()) throw error("read_only_directories has an empty path");
    directory = std::filesystem::absolute(directory);
  }
  const std::scoped_lock lock(detail::the_cache().mutex);
  detail::the_cache().chosen = fixed;
  detail::the_cache().memory.end();
}

ECHELON_JOINED jit::cache_options jit::get_cache_options() {
  const std::scoped_lock lock(detail::the_cache().mutex);
  const std::optional<cache_options>& chosen = detail::the_cache().chosen;
  cache_options options = chosen.value_or(cache_options());
  if (!chosen) {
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

jit::cache_statistics jit::get_cache_statistics() {
  const std::scoped_lock lock(detail::the_cache().mutex);
  return detail::the_cache().statistics;
}

}  // namespace echelon
