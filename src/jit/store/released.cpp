#include "jit/store/released.hpp"

#include <algorithm>
#include <span>

#include "jit/options/fields.hpp"
#include "jit/source/standard_headers.hpp"
#include "jit/support/digest.hpp"
#include "support/binary.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// The digests of release 0.1's embedded headers, which were in the key of any source with an
/// include.
constexpr std::string_view released_headers[][2]{
    {"echelon/hierarchy.hpp", "959f86d7f7d440c8dac44bc246114819"},
    {"echelon/hierarchy/arithmetic.hpp", "7664a87a149570856cad2bee1917897b"},
    {"echelon/hierarchy/compiler.hpp", "e92060131a5a86a5ae2da10686a07846"},
    {"echelon/hierarchy/coordinates.hpp", "de1759a1c7346c19f723d51857676ffc"},
    {"echelon/hierarchy/count.hpp", "5871ce4a17b870bdbd0d0f62c3766252"},
    {"echelon/hierarchy/cover.hpp", "1eeabbccfbd47a0232f122d3d9372c29"},
    {"echelon/hierarchy/dependency.hpp", "0b1b1af51b74868a408f884e728dab3d"},
    {"echelon/hierarchy/hardware.hpp", "a86422df54b656ac06687a33d57dc3cb"},
    {"echelon/hierarchy/hierarchy_dimensions.hpp", "0e241af9a1cb29f1bac8a51af9aeb6a9"},
    {"echelon/hierarchy/launch_dimensions.hpp", "d16668ca9d44c17dd1acec17f642df98"},
    {"echelon/hierarchy/level_dimensions.hpp", "da11232c3bdf9ec8fdd1506c30786984"},
    {"echelon/hierarchy/level_makers.hpp", "2e9f508b38bec25e4bfa5c1b44d5c3a6"},
    {"echelon/hierarchy/level_order.hpp", "1cc18bc73a4acdb7c94bda95d91b557d"},
    {"echelon/hierarchy/levels.hpp", "01d502db7f519c7f3ad7e0f35278e23e"},
    {"echelon/hierarchy/limits.hpp", "2742055e03653e4727027ffa1284a13f"},
    {"echelon/hierarchy/make_hierarchy.hpp", "8dce6680dc6a40f07515af67379dd674"},
    {"echelon/hierarchy/mdspan.hpp", "23df5023e428806ca2f364f05c6d3af6"},
    {"echelon/hierarchy/rank.hpp", "5801b0765cf1cef47f05a6b4f23ab03b"},
    {"echelon/hierarchy/registers.hpp", "a4b9f55a6425847fff7798b48f4ef6a9"},
    {"echelon/hierarchy/span.hpp", "25850954e41b6e78b37c3e6579700341"},
    {"echelon/hierarchy/storage.hpp", "7e95ae6d2ca476db2ed54d77bd61b967"},
    {"echelon/hierarchy/stride.hpp", "0fdf0a75216d3ad4c003e1b8d3d4105d"},
    {"echelon/jit/entry.hpp", "f7a6022ca86955ed7dcd785263b50b1a"},
    {"echelon/jit/layout.hpp", "f6f13751c4df579cf8d25958665dced7"},
    {"echelon/launch/entry.hpp", "58cd242147975f8ecedf6ccbbf973306"},
    {"echelon/local_accessor.hpp", "5b6a42b08baf6d346152cf3d17e6e37b"},
    {"echelon/local_accessor/layout.hpp", "569a655b3526498e4728a9efc654e2a9"},
    {"echelon/local_accessor/local_accessor.hpp", "8ab15796ad8f64ca92e4cf66404554e8"},
    {"echelon/local_accessor/shared_memory.hpp", "65da2d2f0ecea5f1b4b79cd0b8c28a72"},
};

/// With line information, that release also looked for a name in brackets beside the source.
bool could_find_wrong_header(const snapshot& taken, const fs::path& beside) {
  return std::ranges::any_of(taken.files, [&](const source_file& file) {
    for (size_t at = 0; at < file.targets.size(); ++at) {
      const file_stamp there = file_stamp::of(beside / file.references[at].name);
      const size_t target = file.targets[at];
      if (there.inode != 0 && (target == source_file::none || taken.files[target].stamp != there))
        return true;
    }
    return false;
  });
}

/// Release 0.1's. Empty where it timed less, or could not tell this tuning from another.
std::string first_tuning_key(const tuning_identity& tuning) {
  if (tuning.request.options.cold_cache || tuning.uses_other_streams) return "";
  std::vector<std::string> candidates;
  for (const auto& [label, placeless, identity, plain_bytes] : tuning.request.candidates) {
    if (plain_bytes.empty() && identity != "" && !placeless.empty()) return "";
    candidates.push_back(label + plain_bytes);
  }
  return digest_builder()
      .add("tuning", tuning.device_name, concat(tuning.multiprocessors), tuning.request.name)
      .add_all(candidates)
      .finish();
}

/// Release 0.2's.
std::string second_tuning_key(const tuning_identity& tuning) {
  const tune_request& request = tuning.request;
  std::vector<std::string> candidates;
  candidates.reserve(request.candidates.size());
  for (const candidate_text& one : request.candidates)
    candidates.push_back(digest_builder().add(one.label, one.identity.value_or("")).finish());
  return digest_builder()
      .add("tuning", tuning.device_name, concat(tuning.multiprocessors), request.name, "held",
           request.options.cold_cache ? "cold" : "warm", concat(request.options.repeats),
           tuning.counts)
      .add_all(candidates)
      .finish();
}

/// Nothing unless these are a record of that `kind`, for the same kernels.
std::optional<released_ranking> read_ranking(const record& fields, std::string_view kind,
                                             const tuning_identity& tuning) {
  const bool has_note = kind == "ranking";
  const std::size_t fixed = has_note ? 4 : 2;
  if (fields.size() != fixed + tuning.request.candidates.size() || fields[0] != kind ||
      fields[1] != tuning.kernels)
    return {};
  released_ranking times{{}, {}, has_note && fields[2] == "tied", has_note ? fields[3] : ""};
  // Each candidate has a time, which may be followed by a spread and a number of runs.
  for (const std::string& field : std::span(fields).subspan(fixed)) {
    std::vector<std::string_view> words = split(field, " ");
    if (words.size() == 1) words.resize(3, "0");
    if (words.size() != 3) return {};
    const double milliseconds = read_number<double>(words[0]).value_or(-1);
    const jit::timing timing{read_number<double>(words[1]).value_or(-1),
                             read_number<int>(words[2]).value_or(-1)};
    if (!(milliseconds >= 0 && timing.spread >= 0 && timing.runs >= 0)) return {};
    times.milliseconds.push_back(milliseconds);
    times.timings.push_back(timing);
  }
  return times;
}

}  // namespace

std::string released_identity(const std::string& name, const fs::path& file) {
  return name + ' ' + build_stamp(file);
}

std::optional<artifact> find_released_code(const disk_store& disk, const std::string& key) {
  record listed;
  std::optional<artifact> made = to_artifact(disk.load(key).value_or(record()), &listed);
  for (size_t at = 0; at + 2 < listed.size(); at += 3) {
    const std::string& path = listed[at];
    const std::string& was = listed[at + 1];
    if (was.empty() ? file_stamp::of(path).inode != 0
                    : digest(read_file(path).value_or("\r")) != was)
      return {};
  }
  return made;
}

std::optional<artifact> find_released_code(const disk_store& disk, const cpp_compile& wanted,
                                           const std::string& nvrtc,
                                           const std::vector<std::string>& toolkit_directories) {
  const snapshot& taken = wanted.sources->taken;
  const program_text& program = *wanted.sources->text;
  const std::string& own_name = wanted.sources->name();
  // Echelon's own headers have changed since. That release had no standard ones, so it cannot have
  // included one, but it may have tested for it.
  const auto differs = [](const source_file& file) {
    if (file.from == source_file::origin::embedded)
      return !file.name.empty() && !file.name.starts_with(standard_folder);
    return std::ranges::any_of(file.references, [](const header_reference& reference) {
      return reference.is_test && standard_headers().contains(reference.name);
    });
  };
  if (taken.misled_release_1 || std::ranges::any_of(taken.files, differs)) return {};

  jit::program_options options = wanted.options;
  const std::string& source = program.source;
  const bool includes = source.find("include") != std::string::npos ||
                        source.find("\\\n") != std::string::npos || !options.pre_include.empty() ||
                        !options.extra_flags.empty();
  text_map headers;
  for (const auto& [name, text] : program.headers) headers[name] = digest(text);
  for (const auto& [name, known] : released_headers) {
    if (includes) headers.emplace(name, known);
  }

  std::string source_digest = digest(source);
  if (has_line_information(options)) {
    const auto move_to_file = [&](std::string_view name, std::string& known) {
      known = digest(concat("#include \"", disk.source_path(name, known).native(), "\"\n"));
    };
    for (auto& [name, known] : headers) move_to_file(name, known);
    if (program.file.empty()) move_to_file(own_name, source_digest);
    if (program.file.empty() && includes && options.no_source_include != true) {
      const fs::path folder = fs::path(own_name).parent_path();
      options.include_path.insert(options.include_path.begin(), folder.empty() ? "." : folder);
      if (could_find_wrong_header(taken, folder)) return {};
    }
  }
  std::ranges::copy(toolkit_directories, std::back_inserter(options.include_path));

  digest_builder prefix;
  prefix.add(nvrtc, own_name).add_digest(source_digest);
  prefix.add_all(flags_for(options, jit::backend::nvrtc));
  for (const auto& [name, known] : headers) prefix.add(name).add_digest(known);
  const bool is_respelt = !wanted.released_expression.empty();
  return find_released_code(
      disk, digest_builder()
                .add(prefix.finish(), is_respelt ? "" : wanted.generated,
                     concat(static_cast<int>(wanted.type)))
                .add_all(is_respelt ? std::vector{wanted.released_expression} : wanted.expressions)
                .finish());
}

std::optional<released_ranking> adopt_released_ranking(const disk_store& disk,
                                                       const tuning_identity& tuning) {
  const tune_request& request = tuning.request;
  if (request.is_recorded || request.is_known_by_label || !request.options.problem.numbers.empty())
    return {};
  const auto read = [&](const std::string& own, const char* kind) {
    return own.empty() ? std::nullopt
                       : read_ranking(disk.load(own).value_or(record()), kind, tuning);
  };
  const std::string key = second_tuning_key(tuning);
  std::optional<released_ranking> found = read(key, "ranking");
  if (!found) found = read(first_tuning_key(tuning), "tuning");
  if (!found) return {};

  const std::string owner_key = digest_builder().add("adopted", key, tuning.kernels).finish();
  const record own{"adopted", tuning.launches};
  const std::optional<record> owner = disk.load(owner_key);
  if (!owner) disk.store(owner_key, own);
  return owner.value_or(own) == own ? found : std::nullopt;
}

}  // namespace echelon::ECHELON_DETAIL
