#include "jit/cache/artifact.hpp"

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

record to_record(const artifact& made) {
  record fields{"code", made.bytes, made.log, std::to_string(made.lowered_names.size())};
  for (const auto& [name, symbol] : made.lowered_names) fields.insert(fields.end(), {name, symbol});
  for (const dependency& file : made.depends_on.value_or(dependencies())) {
    fields.insert(fields.end(), {file.path, file.digest, file.stamp});
  }
  return fields;
}

std::optional<artifact> to_artifact(record fields) {
  constexpr std::size_t fixed = 4;
  if (fields.size() < fixed || fields[0] != "code") return {};
  const auto names = read_number<std::size_t>(fields[3]);
  if (!names || *names > (fields.size() - fixed) / 2 ||
      (fields.size() - fixed - 2 * *names) % 3 != 0)
    return {};

  artifact made{std::move(fields[1]), std::move(fields[2]), {}, {}};
  std::size_t at = fixed;
  for (; at < fixed + 2 * *names; at += 2) made.lowered_names[fields[at]] = fields[at + 1];
  dependencies& files = made.depends_on.emplace();
  for (; at < fields.size(); at += 3)
    files.push_back({std::move(fields[at]), std::move(fields[at + 1]), std::move(fields[at + 2])});
  return made;
}

}  // namespace echelon::ECHELON_DETAIL
