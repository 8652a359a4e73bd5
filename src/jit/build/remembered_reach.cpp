#include "jit/build/remembered_reach.hpp"

#include "jit/store/disk_store.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/recent_slots.hpp"
#include "jit/toolkit/installation.hpp"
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

}  // namespace

std::shared_ptr<const toolkit_reach> remembered_reach(const std::vector<std::string>& entries) {
  const jit::cache_options options = jit::get_cache_options();
  digest_builder parts;
  for (const std::string& path : entries) parts.add(path, file_stamp::of(path).text());
  const std::string key = parts.add("toolkit", options.directory.native()).finish();
  const auto slot = recent_slots<reach_slot, 16>::instance().at(key);
  const std::scoped_lock lock(slot->scanning);
  if (slot->reach) return slot->reach;

  const disk_store disk(options);
  record fields = options.enabled ? disk.load(key).value_or(record()) : record();
  if (fields.size() != 4 || fields[0] != "toolkit") {
    const toolkit_reach found = scan_toolkit(entries, loaded_toolkit().headers.directories);
    fields = {"toolkit", found.digest, join(found.searched, "\n"), join(found.beside, "\n")};
    if (options.enabled) disk.store(key, fields);
  }
  return slot->reach = std::make_shared<toolkit_reach>(
             toolkit_reach{fields[1], lines_of(fields[2]), lines_of(fields[3])});
}

}  // namespace echelon::ECHELON_DETAIL
