#pragma once

#include "jit/source/snapshot.hpp"

namespace echelon::ECHELON_DETAIL {

/// A snapshot as NVRTC takes it. NVRTC finds a text in memory only by the very name in a directive,
/// so each directive is made to name its file in full. Every line keeps its number.
struct sealed_source {
  std::string name;
  std::string source;
  text_map headers;
  std::vector<std::string> pre_includes;
};

/// `names` are what messages and line information are to call the files.
sealed_source seal(const snapshot& taken, const std::vector<std::string>& names);

/// Why no directive can name one of the files. Else empty.
std::string find_unspellable(const snapshot& taken);

/// Whether a directive can name `path`, also from within a comment.
bool is_spellable(std::string_view path);

}  // namespace echelon::ECHELON_DETAIL
