#pragma once

#include "jit/compile/nvrtc_job.hpp"

namespace echelon::ECHELON_DETAIL {

inline constexpr size_t largest_source = size_t{64} << 20;
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Without a byte-order mark, and with \n for every line end. Throws, naming `subject`, for a text
/// that holds a NUL or is too long.
std::string clean_source(std::string_view text, const std::string& subject);

/// Adds echelon's device headers, where `headers` has none of that name.
void add_own_headers(header_texts& headers);

/// Profilers read sources from files. Moves the job's texts into the cache, and leaves an #include
/// in each one's place; a #line would keep NVRTC from precompiling. `is_file` spares the source.
void move_texts_to_files(nvrtc_job& job, bool is_file);

}  // namespace echelon::ECHELON_DETAIL
