#include "jit/store/record.hpp"

#include "jit/support/digest.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

std::string heading(std::string_view key) {
  return concat("echelon ", record_format, ' ', key, ' ');
}

}  // namespace

std::string encode_record(std::string_view key, const record& fields) {
  std::string body;
  for (const std::string& field : fields)
    body.append(std::to_string(field.size())).append(":").append(field);
  return heading(key) + digest(body) + '\n' + body;
}

std::optional<record> decode_record(std::string_view key, std::string_view bytes) {
  if (!consume(bytes, heading(key)) || bytes.size() <= digest_length ||
      !consume(bytes, digest(bytes.substr(digest_length + 1)) + '\n')) {
    return {};
  }
  record fields;
  while (!bytes.empty()) {
    const std::size_t colon = bytes.find(':');
    const auto size = read_number<std::size_t>(bytes.substr(0, colon));
    if (colon == std::string_view::npos || !size || *size >= bytes.size() - colon) return {};
    fields.emplace_back(bytes.substr(colon + 1, *size));
    bytes.remove_prefix(colon + 1 + *size);
  }
  return fields;
}

record to_record(const artifact& made) {
  record fields{"code", made.bytes, made.log, std::to_string(made.lowered_names.size())};
  for (const auto& [name, symbol] : made.lowered_names) fields.insert(fields.end(), {name, symbol});
  for (const auto& [symbol, forms] : made.parameter_forms)
    fields.insert(fields.end(), {symbol, forms});
  if (made.written_variables) fields.insert(fields.end(), {"", join(*made.written_variables, " ")});
  for (const auto& [kernel, symbols] : made.reached_variables)
    fields.insert(fields.end(), {' ' + kernel, symbols});
  return fields;
}

std::optional<artifact> to_artifact(record fields, record* dependencies) {
  constexpr std::size_t fixed = 4;
  if (fields.size() < fixed || fields[0] != "code") return {};
  const auto names = read_number<std::size_t>(fields[3]);
  if (!names || *names > (fields.size() - fixed) / 2) return {};

  artifact made{std::move(fields[1]), std::move(fields[2])};
  auto at = fields.begin() + fixed;
  for (std::size_t name = 0; name < *names; ++name, at += 2) made.lowered_names[at[0]] = at[1];
  if (dependencies != nullptr) {
    dependencies->assign(at, fields.end());
  } else {
    for (; fields.end() - at >= 2; at += 2) {
      if (at[0].empty()) {
        const std::vector<std::string_view> symbols = split(at[1], " ");
        made.written_variables.emplace(symbols.begin(), symbols.end());
      } else if (at[0].starts_with(' ')) {
        made.reached_variables[at[0].substr(1)] = at[1];
      } else {
        made.parameter_forms[at[0]] = at[1];
      }
    }
  }
  return made;
}

}  // namespace echelon::ECHELON_DETAIL
