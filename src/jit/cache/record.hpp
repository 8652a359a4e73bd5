#pragma once

// The format of the files in the cache. docs/cache.md describes it.

#include <echelon/linkage.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace echelon::ECHELON_DETAIL {

inline constexpr int record_format = 1;

/// Any bytes, in a known order.
using record = std::vector<std::string>;

std::string encode_record(std::string_view key, const record& fields);

/// Nothing unless `bytes` are a whole, unaltered record of this format, stored for `key`.
std::optional<record> decode_record(std::string_view key, std::string_view bytes);

}  // namespace echelon::ECHELON_DETAIL
