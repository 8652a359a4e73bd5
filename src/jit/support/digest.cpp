#include "jit/support/digest.hpp"

// Compiled in, so that programs need no libxxhash.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace echelon::ECHELON_DETAIL {

bytes_hash hash_of_bytes(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

std::string digest(std::string_view bytes) {
  const bytes_hash hash = hash_of_bytes(bytes);
  std::string text(digest_length, '\0');
  for (std::size_t at = 0; at < digest_length; ++at)
    text[at] = "0123456789abcdef"[hash[at / 16] >> (60 - at % 16 * 4) & 15];
  return text;
}

}  // namespace echelon::ECHELON_DETAIL
