#pragma once

#include <array>
#include <cstdint>
#include <echelon/linkage.hpp>
#include <string>
#include <string_view>

namespace echelon::ECHELON_DETAIL {

inline constexpr std::size_t digest_length = 32;

/// XXH3's 128 bits, the high half first.
using bytes_hash = std::array<std::uint64_t, 2>;

bytes_hash hash_of_bytes(std::string_view bytes);

/// The same in hexadecimal.
std::string digest(std::string_view bytes);

/// A digest of several texts, in which none can pass for a part of its neighbour.
class digest_builder {
 public:
  template <class... Parts>
  digest_builder& add(const Parts&... parts) {
    ((digests_ += digest(parts)), ...);
    return *this;
  }

  /// The same as `add`, for a text of which only the digest is known.
  void add_digest(std::string_view known) { digests_ += known; }

  template <class Range>
  digest_builder& add_all(const Range& parts) {
    for (const auto& part : parts) add(part);
    digests_ += ';';
    return *this;
  }

  [[nodiscard]] std::string finish() const { return digest(digests_); }

 private:
  std::string digests_;
};

}  // namespace echelon::ECHELON_DETAIL
