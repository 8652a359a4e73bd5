#include "jit/source/sealed.hpp"

#include <algorithm>

#include "jit/source/standard_headers.hpp"
#include "jit/source/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Empty if there is no way.
std::string spelling_of(std::string_view path) {
  if (!is_spellable(path)) return "";
  const bool has_quote = path.find('"') != std::string_view::npos;
  return has_quote ? '<' + std::string(path) + '>' : '"' + std::string(path) + '"';
}

std::string with_full_names(const source_file& file, const std::vector<std::string>& names,
                            const snapshot& taken) {
  const bool may_hide = file.text.find("R\"") != std::string_view::npos;
  code_finder finder(file.text);
  std::string text;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < file.references.size(); ++at) {
    const header_reference& reference = file.references[at];
    const std::size_t target = file.targets[at];
    if (reference.end == 0 || reference.begin < copied) continue;
    if (may_hide && finder.at(reference.begin) == code_finder::kind::raw_string) continue;
    // In brackets, a name that was not found is looked for in the toolkit alone, and in memory.
    const bool is_in_memory =
        taken.aliases.contains(reference.name) || reference.name == only_for_toolkit;
    const char* const close = is_in_memory ? " (absent)>" : ">";
    const std::string name =
        target == source_file::none ? '<' + reference.name + close : spelling_of(names[target]);
    if (name.empty()) continue;
    std::string before(file.text.substr(copied, reference.begin - copied));
    // NVRTC warns of `_next` before a full path.
    if (const std::size_t next = before.rfind("_next");
        reference.skips && next != std::string::npos)
      before.erase(next, 5);
    text.append(before).append(name);
    const std::string_view replaced =
        file.text.substr(reference.begin, reference.end - reference.begin);
    for (auto lines = std::ranges::count(replaced, '\n'); lines > 0; --lines) text += "\\\n";
    copied = reference.end;
  }
  return text.append(file.text.substr(copied));
}

/// For the includes that no snapshot rewrites: those of the toolkit, and those that macros make.
void add_standard_headers(const snapshot& taken, text_map& headers) {
  const auto leads_further = [](const source_file& file) {
    return file.from == source_file::origin::toolkit || file.name.starts_with(standard_folder);
  };
  if (taken.why_incomplete.empty() && std::ranges::none_of(taken.files, leads_further)) return;
  for (const auto& [name, embedded] : standard_headers()) {
    headers.emplace(embedded, embedded_headers().at(embedded));
    if (std::ranges::count(taken.replaced, name) == 0)
      headers.emplace(name, "#include " + spelling_of(embedded) + '\n');
  }
}

}  // namespace

bool is_spellable(std::string_view path) {
  const auto has = [&](auto part) { return path.find(part) != std::string_view::npos; };
  return !has('\n') && !has('\r') && !has("*/") && !(has('"') && has('>'));
}

std::string find_unspellable(const snapshot& taken) {
  for (const source_file& file : taken.files) {
    if (file.from == source_file::origin::disk && !is_spellable(file.name))
      return "no #include can spell the path " + file.name;
  }
  return "";
}

sealed_source seal(const snapshot& taken, const std::vector<std::string>& names) {
  sealed_source sealed{names[0], with_full_names(taken.files[0], names, taken), {}, {}};
  const auto add_alias = [&](const std::string& name, std::size_t file) {
    if (is_spellable(names[file]))
      sealed.headers.emplace(name, "#include " + spelling_of(names[file]) + '\n');
  };
  for (std::size_t at = 2; at < names.size(); ++at) {
    const source_file& file = taken.files[at];
    if (file.from != source_file::origin::toolkit)
      sealed.headers.emplace(names[at], with_full_names(file, names, taken));
    if (names[at] != file.name) add_alias(file.name, at);
  }
  for (const auto& [name, file] : taken.aliases) add_alias(name, file);
  add_standard_headers(taken, sealed.headers);

  const source_file& preamble = taken.files[1];
  for (std::size_t at = 0; at < preamble.targets.size(); ++at) {
    const std::size_t target = preamble.targets[at];
    sealed.pre_includes.push_back(target == source_file::none ? preamble.references[at].name
                                                              : names[target]);
  }
  return sealed;
}

}  // namespace echelon::ECHELON_DETAIL
