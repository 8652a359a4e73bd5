#include "jit/build/remembered_reach.hpp"

#include "jit/source/standard_headers.hpp"
#include "jit/store/disk_store.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/recent_slots.hpp"
#include "jit/toolkit/installation.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

struct reach_slot {
  std::mutex scanning;
  std::shared_ptr<const toolkit_reach> reach;
};

std::vector<std::string> lines_of(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, "\n");
  return {lines.begin(), lines.end()};
}

std::shared_ptr<const toolkit_reach> to_reach(const std::optional<record>& stored) {
  if (!stored || stored->size() != 4 || stored->front() != "toolkit") return {};
  const record& fields = *stored;
  return std::make_shared<toolkit_reach>(
      toolkit_reach{fields[1], lines_of(fields[2]), lines_of(fields[3])});
}

std::shared_ptr<reach_slot> slot_for(const std::string& key) {
  return recent_slots<reach_slot, 16>::instance().at(key);
}

/// A scan goes through the standard headers, which another release has its own of.
const std::string& standard_digest() {
  static const lasting<std::string> all([] {
    digest_builder texts;
    for (const auto& [name, embedded] : standard_headers())
      texts.add(embedded_headers().at(embedded));
    return texts.finish();
  }());
  return *all;
}

std::shared_ptr<const toolkit_reach> borrow(const jit::cache_options& options,
                                            const std::string& key) {
  const auto slot = slot_for(key + join(options.read_only_directories, ":"));
  const std::scoped_lock lock(slot->scanning);
  if (!slot->reach) slot->reach = to_reach(disk_store(options).load_shipped(key));
  return slot->reach;
}

}  // namespace

std::shared_ptr<const toolkit_reach> remembered_reach::operator()(
    const std::vector<std::string>& files, const std::string& names) {
  const jit::cache_options options = jit::get_cache_options();
  const disk_store disk(options);
  digest_builder parts;
  for (const std::string& path : files) parts.add(path, file_stamp::of(path).text());
  const std::string key = parts.add(standard_digest(), options.directory.native()).finish();
  const std::string shipped_key =
      digest_builder().add(standard_digest(), loaded_toolkit().nvrtc.identity, names).finish();
  if (!files.empty()) used_.emplace_back(shipped_key, key);

  const auto slot = slot_for(key);
  const std::scoped_lock lock(slot->scanning);
  if (!slot->reach && options.enabled && !files.empty()) slot->reach = to_reach(disk.load_own(key));
  if (slot->reach) return slot->reach;

  if (may_borrow_ && options.enabled && !options.read_only_directories.empty()) {
    if (auto borrowed = borrow(options, shipped_key)) {
      has_borrowed_ = true;
      return borrowed;
    }
  }
  if (files.empty()) return {};
  const toolkit_reach found = scan_toolkit(files, loaded_toolkit().headers.directories);
  if (options.enabled)
    disk.store(key,
               {"toolkit", found.digest, join(found.searched, "\n"), join(found.beside, "\n")});
  return slot->reach = std::make_shared<toolkit_reach>(found);
}

void remembered_reach::publish() const {
  const jit::cache_options options = jit::get_cache_options();
  if (!options.enabled) return;
  for (const auto& [shipped_key, key] : used_) disk_store(options).store_alias(shipped_key, key);
}

}  // namespace echelon::ECHELON_DETAIL
