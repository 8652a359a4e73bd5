#pragma once

// How a plan holds a launch's arguments: each is a count of words, and then those words.

#include <algorithm>
#include <cstring>

#include "graph/outline.hpp"

namespace echelon::ECHELON_DETAIL {

/// A launch's arguments, as an action gets them.
struct given_arguments {
  void** values;
  const argument_size* sizes;

  slice append_to(std::vector<u64>& words) const {
    const size_t first = words.size();
    all_words([&](u64 word) {
      words.push_back(word);
      return true;
    });
    return {first, words.size() - first};
  }

  /// `words` are those of an earlier launch of the same kernel, so there are as many.
  [[nodiscard]] bool equal(const u64* words) const {
    return all_words([&](u64 word) { return *words++ == word; });
  }

 private:
  template <class Number>
  static u64 load(const std::byte* from) {
    Number value = 0;
    std::memcpy(&value, from, sizeof value);
    return value;
  }

  /// Of an argument that has `left` bytes there.
  static u64 word_at(const std::byte* from, size_t left) {
    if (left >= sizeof(u64)) return load<u64>(from);
    u64 word = 0;
    std::memcpy(&word, from, left);
    return word;
  }

  template <class Each>
  bool all_words(Each each) const {
    const argument_size* size = sizes;
    for (void** value = values; *value != nullptr; ++value, ++size) {
      const auto* bytes = static_cast<const std::byte*>(*value);
      // Most are one number or pointer, which the loop would take far longer over.
      if (!size->is_empty && (size->bytes == sizeof(u64) || size->bytes == sizeof(u32)))
          [[likely]] {
        if (!each(1) || !each(size->bytes == sizeof(u64) ? load<u64>(bytes) : load<u32>(bytes)))
          return false;
        continue;
      }
      if (!each(divide_up(size->bytes, sizeof(u64)))) return false;
      for (size_t at = 0; at < size->bytes; at += sizeof(u64)) {
        if (!each(size->is_empty ? 0 : word_at(bytes + at, size->bytes - at))) return false;
      }
    }
    return true;
  }
};

/// Points `pointers` at the arguments in `words`, as the driver takes them.
inline void** point_at(std::span<u64> words, std::vector<void*>& pointers) {
  pointers.clear();
  for (size_t at = 0; at < words.size(); at += 1 + words[at]) pointers.push_back(&words[at + 1]);
  return pointers.data();
}

}  // namespace echelon::ECHELON_DETAIL
