#include "jit/cache/record.hpp"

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

}  // namespace echelon::ECHELON_DETAIL
