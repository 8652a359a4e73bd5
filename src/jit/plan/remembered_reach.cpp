#include "jit/plan/remembered_reach.hpp"

#include "jit/source/standard_headers.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/recent.hpp"
#include "jit/tools/installation.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

recent<const toolkit_reach>& recent_scans() {
  static const lasting<recent<const toolkit_reach>> scans(16U);
  static const ending<recent<const toolkit_reach>> at_end{*scans};
  return *scans;
}

std::vector<std::string> lines_of(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, "\n");
  return {lines.begin(), lines.end()};
}

/// Release 0.2 stored no files.
std::optional<toolkit_reach> to_reach(record fields) {
  if (fields.size() < 4 || fields.front() != "toolkit") return {};
  fields.resize(6);
  return toolkit_reach{fields[1], lines_of(fields[2]), lines_of(fields[3]), fields[4], fields[5]};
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

}  // namespace

std::shared_ptr<const toolkit_reach> remembered_reach(const std::vector<std::string>& files,
                                                      const std::string& names,
                                                      const jit::cache_options& cache,
                                                      bool may_borrow, cpp_sources& sources) {
  const disk_store disk(cache);
  digest_builder parts;
  for (const std::string& path : files) parts.add(path, file_stamp::of(path).text());
  const std::string key =
      parts.add(standard_digest(), cache.directory.native(), "with its files").finish();
  const std::string shipped_key =
      digest_builder().add(standard_digest(), loaded_toolkit().nvrtc.identity, names).finish();
  if (!files.empty()) sources.scans.emplace_back(shipped_key, key);
  const auto kept = [](const std::string& own, toolkit_reach found) {
    return recent_scans().keep(own, std::make_shared<const toolkit_reach>(std::move(found)));
  };

  if (auto known = recent_scans().find(key)) return known;
  if (cache.enabled && !files.empty()) {
    std::optional<toolkit_reach> stored = to_reach(disk.load_own(key).value_or(record()));
    if (stored && stamps_of(stored->files) == stored->stamps) return kept(key, std::move(*stored));
  }
  if (may_borrow && cache.enabled && !cache.read_only_directories.empty()) {
    const std::string where = shipped_key + join(cache.read_only_directories, ":");
    std::shared_ptr<const toolkit_reach> borrowed = recent_scans().find(where);
    if (auto stored =
            borrowed ? std::nullopt : to_reach(disk.load_shipped(shipped_key).value_or(record())))
      borrowed = kept(where, std::move(*stored));
    sources.is_borrowed = sources.is_borrowed || borrowed != nullptr;
    if (borrowed) return borrowed;
  }
  if (files.empty()) return {};
  toolkit_reach found = scan_toolkit(files, loaded_toolkit().headers.directories);
  if (cache.enabled) {
    disk.store(key, {"toolkit", found.digest, join(found.searched, "\n"), join(found.beside, "\n"),
                     found.files, found.stamps});
  }
  return kept(key, std::move(found));
}

}  // namespace echelon::ECHELON_DETAIL
