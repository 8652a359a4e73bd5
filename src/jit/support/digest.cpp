#include "jit/support/digest.hpp"

// Compiled in, so that programs need no libxxhash.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace echelon::ECHELON_DETAIL {

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  std::string text(digest_length, '\0');
  for (std::size_t at = 0; at < digest_length; ++at)
    text[at] = "0123456789abcdef"[(at < 16 ? hash.high64 : hash.low64) >> (60 - at % 16 * 4) & 15];
  return text;
}

}  // namespace echelon::ECHELON_DETAIL
