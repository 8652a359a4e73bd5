#include "jit/source/snapshot.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "jit/source/expansion.hpp"
#include "jit/source/header_finder.hpp"
#include "jit/source/standard_headers.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

class snapshot_taker {
 public:
  explicit snapshot_taker(const snapshot_request& request) : request_(request) {}

  snapshot take() {
    for (const std::string& flag : request_.macros) {
      if (flag.find("__has_include") != std::string::npos)
        give_up("the macro ", flag, " tests for a header");
    }
    do {
      for (; scanned_ < taken_.files.size(); ++scanned_) scan(scanned_);
      follow_macros();
      if (scanned_ == taken_.files.size()) follow_toolkit();
    } while (scanned_ < taken_.files.size());
    if (!taken_.why_incomplete.empty()) note_replaced();
    taken_.key = make_key();
    if (reach_) taken_.toolkit_key = reach_->digest;
    return std::move(taken_);
  }

 private:
  using origin = source_file::origin;
  using form = header_reference::form;
  static constexpr std::size_t none = source_file::none;

  /// A directive whose header a macro names.
  struct computed {
    std::size_t file;
    const header_reference* reference;
    std::map<std::pair<form, std::string>, std::size_t> followed{};
    std::string foreign{};
  };

  std::size_t find(const header_reference& reference, std::size_t includer) {
    const std::size_t found = finder_.find(reference, includer);
    const source_file& asker = taken_.files[includer];
    if (found != none && taken_.files[found].from == origin::toolkit &&
        (asker.from != origin::embedded || asker.name.empty()))
      taken_.user_includes_toolkit = true;
    return found;
  }

  void note_foreign(std::string& names, const header_reference& reference,
                    std::size_t found) const {
    if (found == none || taken_.files[found].from == origin::toolkit)
      names.append(reference.name).push_back('\0');
  }

  void scan(std::size_t index) {
    source_file& file = taken_.files[index];
    file.targets.reserve(file.references.size());
    for (const header_reference& reference : file.references) {
      const bool is_spelt = reference.how == form::quoted || reference.how == form::angled;
      if (!is_spelt) note_computed(index, reference);
      file.targets.push_back(is_spelt ? find(reference, index) : none);
      if (is_spelt) note_foreign(foreign_, reference, file.targets.back());
    }
  }

  /// The same operand leads to the same headers from any file of one folder.
  void note_computed(std::size_t index, const header_reference& reference) {
    taken_.misled_release_1 = taken_.misled_release_1 || reference.is_test;
    const std::string place = reference.skips ? concat(index) : finder_.beside(index);
    const auto [known, is_new] =
        operands_.try_emplace({reference.how, reference.name, place}, computed_.size());
    directives_.push_back(known->second);
    if (!is_new) return;
    unexpanded_.insert(computed_.size());
    computed_.push_back({index, &reference});
  }

  /// An operand is expanded again only when a word that it led to has got another definition.
  void follow_macros() {
    if (computed_.empty()) return;
    const auto learn = [&](std::string_view text) {
      for (macro& defined : find_macros(text)) {
        if (const auto asked = readers_.find(defined.name); asked != readers_.end())
          unexpanded_.insert(asked->second.begin(), asked->second.end());
        macros_.emplace(std::string(defined.name), std::move(defined));
      }
    };
    for (const std::string& flag : learnt_ == 0 ? request_.macros : std::vector<std::string>()) {
      const std::size_t sign = std::min(flag.find('='), flag.size());
      learn("#define " + std::string(flag).replace(sign, 1, " "));
    }
    for (; learnt_ < scanned_; ++learnt_) learn(taken_.files[learnt_].text);

    for (const std::size_t at : std::exchange(unexpanded_, {})) {
      auto& [index, reference, followed, foreign] = computed_[at];
      expansions found =
          reference->how == form::computed ? expansions_of(reference->name, macros_) : expansions();
      if (!found.is_whole) {
        give_up(taken_.files[index].name, " names a header through ", reference->name, ", which ",
                found.is_past_limit
                    ? concat("leads to more than the limit of ", most_definitions, " definitions")
                    : "echelon cannot expand");
        continue;
      }
      for (const std::string& word : found.words) readers_[word].insert(at);
      foreign.clear();
      for (header_reference& name : found.names) {
        name.skips = reference->skips;
        const auto [target, is_new] = followed.try_emplace({name.how, name.name});
        if (is_new) target->second = follow_name(name, index);
        note_foreign(foreign, name, target->second);
        leads_abroad_ = leads_abroad_ || !foreign.empty();
      }
    }
    // Each round adds them all, as the keys that are stored have it.
    for (std::size_t at = 0; leads_abroad_ && at < directives_.size(); ++at)
      foreign_ += computed_[directives_[at]].foreign;
  }

  std::size_t follow_name(const header_reference& name, std::size_t includer) {
    const std::size_t found = find(name, includer);
    const bool is_users = found != none && taken_.files[found].from != origin::toolkit &&
                          !(taken_.files[found].name.starts_with(standard_folder) &&
                            standard_headers().contains(name.name));
    if (is_users && standard_headers().contains(name.name)) taken_.replaced.push_back(name.name);
    if (name.name.starts_with('/') && found == none) taken_.absent.push_back(name.name);
    if (name.how == form::quoted && !is_users)
      taken_.absent.push_back(finder_.beside(includer) + name.name);
    claim(name.name, is_users ? found : none);
    return found;
  }

  /// The toolkit's headers find the user's first, such as a stand-in for <stdint.h>.
  void follow_toolkit() {
    std::vector<std::string> entries;
    for (const source_file& file : taken_.files) {
      if (file.from == origin::toolkit) entries.push_back(file.name);
    }
    if (foreign_.empty()) return;
    std::ranges::sort(entries);
    reach_ = request_.reach(entries, digest(foreign_));
    if (!reach_ || (request_.directories.empty() && claimed_.empty())) return;
    for (const std::string& name : reach_->searched) {
      const std::size_t found = finder_.find_for_toolkit(name);
      if (found != none || claimed_.contains(name)) claim(name, found);
    }
    for (const std::string& name : reach_->beside) {
      if (claimed_.contains(name)) claim(name, none);
    }
  }

  /// NVRTC finds a text in memory by its name alone, wherever that is written.
  void claim(const std::string& name, std::size_t file) {
    if (finder_.is_in_memory(name)) return;
    const auto [entry, is_new] = claimed_.try_emplace(name, file);
    if (is_new && file != none) taken_.aliases[name] = file;
    if (entry->second == file) return;
    taken_.aliases.erase(name);
    give_up("the name ", name,
            " stands for several headers, in places where echelon cannot tell them apart");
  }

  /// NVRTC will search the user's directories itself, but only after the texts in memory.
  void note_replaced() {
    for (const std::string& directory : request_.directories) {
      for (const auto& [name, embedded] : standard_headers()) {
        if (file_stamp::of(concat(directory, '/', name)).inode != 0)
          taken_.replaced.push_back(name);
      }
    }
  }

  template <class... Parts>
  void give_up(const Parts&... reason) {
    if (taken_.why_incomplete.empty()) taken_.why_incomplete = concat(reason...);
  }

  [[nodiscard]] std::string make_key() const {
    // The toolkit's files count as absent, as they may be where a shipped cache is used.
    std::vector<std::size_t> numbers;
    numbers.reserve(taken_.files.size());
    for (std::size_t next = 0; const source_file& file : taken_.files)
      numbers.push_back(file.from == origin::toolkit ? none : next++);
    const auto number = [&](std::size_t index) { return index == none ? none : numbers[index]; };

    std::vector<std::uint64_t> graph;
    digest_builder key;
    for (const source_file& file : taken_.files) {
      if (file.from == origin::toolkit) continue;
      const bool is_source = graph.empty();
      graph.insert(graph.end(), {static_cast<std::uint64_t>(file.from), number(file.same_as),
                                 file.hash[0], file.hash[1], file.targets.size()});
      std::ranges::transform(file.targets, std::back_inserter(graph), number);
      if (!is_source && file.from <= origin::embedded) key.add(file.name);
    }
    key.add(std::string_view(reinterpret_cast<const char*>(graph.data()),
                             std::span(graph).size_bytes()));
    for (const auto& [name, file] : taken_.aliases) key.add(name, std::to_string(number(file)));
    return key.add(foreign_).finish();
  }

  const snapshot_request& request_;
  snapshot taken_;
  header_finder finder_{request_, taken_};
  std::vector<computed> computed_;
  bool leads_abroad_ = false;
  /// These four hold places in `computed_`.
  std::map<std::tuple<form, std::string, std::string>, std::size_t> operands_;
  std::vector<std::size_t> directives_;
  std::set<std::size_t> unexpanded_;
  std::map<std::string, std::set<std::size_t>> readers_;
  macro_table macros_;
  std::map<std::string, std::size_t> claimed_;
  std::shared_ptr<const toolkit_reach> reach_;
  /// The names that led to the toolkit or nowhere.
  std::string foreign_;
  std::size_t scanned_ = 0;
  std::size_t learnt_ = 0;
};

}  // namespace

bool snapshot::was_disturbed() const {
  return std::ranges::any_of(files,
                             [](const source_file& file) {
                               return file.from == source_file::origin::disk &&
                                      file_stamp::of(file.name) != file.stamp;
                             }) ||
         std::ranges::any_of(absent, [](const std::string& path) {
           std::error_code none;
           return fs::is_regular_file(path, none);
         });
}

snapshot take_snapshot(const snapshot_request& request) { return snapshot_taker(request).take(); }

}  // namespace echelon::ECHELON_DETAIL
