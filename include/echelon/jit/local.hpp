#pragma once

#include <cstdint>
#include <echelon/local_accessor.hpp>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <vector>

namespace echelon::ECHELON_DETAIL {

struct accessor_variant;

/// An extent as it was given, so that a bad one can be named.
struct given_size {
  u64 bits;
  bool negative;

  template <integer T>
  given_size(T value) : bits(static_cast<u64>(+value)), negative(detail::is_negative(+value)) {}
};

/// The two characters by which `jit::local` knows `T`, or null.
template <class T>
constexpr const char* element_code() {
  constexpr const char* codes[] = {"i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"};
  if constexpr (std::is_same_v<T, float>) {
    return "f4";
  } else if constexpr (std::is_same_v<T, double>) {
    return "f8";
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8) {
    return codes[2 * __builtin_ctz(sizeof(T)) + (std::is_signed_v<T> ? 0 : 1)];
  } else {
    return nullptr;
  }
}

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// A local accessor whose element type and rank are chosen at run time. The kernel receives a
/// `local_accessor` with dynamic extents.
///
/// A launch takes up to 10 of them.
class runtime_accessor {
 public:
  /// See `jit::local`.
  runtime_accessor(std::string_view type, const detail::given_size* extents, std::size_t rank);

  /// The code of the elements' type, such as `f4`.
  [[nodiscard]] std::string_view element_type() const;
  /// The number of extents.
  [[nodiscard]] std::size_t rank() const { return rank_; }

  /// The typed accessor. Throws `error` unless the element type, the rank and any static extent
  /// agree.
  template <class T, std::size_t... Extents>
  operator local_accessor<T, Extents...>() const {
    require_match(detail::element_code<T>(), typeid(local_accessor<T, Extents...>), {Extents...});
    return with_extents<T, Extents...>();
  }

 private:
  using echelon_accessor = void;
  friend detail::accessor_placement;
  friend detail::accessor_variant;

  void require_match(const char* code, const std::type_info& wanted,
                     std::initializer_list<std::size_t> extents) const;

  template <class T, std::size_t... Extents, class... Sizes>
  auto with_extents(Sizes... sizes) const {
    constexpr std::size_t all[] = {Extents...};
    if constexpr (sizeof...(Sizes) == ((Extents == dynamic ? 1 : 0) + ...)) {
      return local_accessor<T, Extents...>(sizes...);
    } else {
      std::size_t axis = 0;
      for (std::size_t skip = sizeof...(Sizes); all[axis] != dynamic || skip-- > 0;) ++axis;
      return with_extents<T, Extents...>(sizes..., words_[axis]);
    }
  }

  void place_in(detail::shared_layout& layout);

  detail::u32 words_[4]{};  // the extents, then the offset: a local_accessor as the kernel sees it
  detail::u32 element_ = 0;
  detail::u32 rank_ = 0;
};

/// An array in shared memory, to pass to a run-time kernel, as in `local("f4", {32, 33})`. `type`
/// is a letter for signed, unsigned or floating, and a size in bytes: `i1 u1 i2 u2 i4 u4 i8 u8 f4`
/// or `f8`. Throws `error` for any other, and unless there are one to three non-negative extents.
[[nodiscard]] inline runtime_accessor local(std::string_view type,
                                            std::initializer_list<detail::given_size> extents) {
  return {type, extents.begin(), extents.size()};
}

/// `local` for extents in a container.
template <class Range>
  requires requires { detail::given_size(*std::declval<const Range&>().begin()); }
[[nodiscard]] runtime_accessor local(std::string_view type, const Range& extents) {
  const std::vector<detail::given_size> given(extents.begin(), extents.end());
  return {type, given.data(), given.size()};
}

}  // namespace echelon::jit::inline ECHELON_RELEASE
