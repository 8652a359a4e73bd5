#pragma once

// The format of the files in the cache. docs/reference/cache.md describes it.

#include <optional>
#include <vector>

#include "jit/support/artifact.hpp"

namespace echelon::ECHELON_DETAIL {

inline constexpr int record_format = 1;

/// Any bytes, in a known order.
using record = std::vector<std::string>;

std::string encode_record(std::string_view key, const record& fields);

/// Nothing unless `bytes` are a whole, unaltered record of this format, stored for `key`.
std::optional<record> decode_record(std::string_view key, std::string_view bytes);

record to_record(const artifact& made);

/// Nothing if the fields are not those of an artifact. Release 0.1 ends them with `dependencies`.
std::optional<artifact> to_artifact(record fields, record* dependencies = nullptr);

}  // namespace echelon::ECHELON_DETAIL
