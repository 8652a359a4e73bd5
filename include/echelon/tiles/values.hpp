#pragma once

#include <echelon/tiles/small_floats.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// Whether `N` places are kept several to a word. Else the compilers give each a register.
template <class T, int N>
inline constexpr bool in_words =
    sizeof(T) < 4 && 4 % sizeof(T) == 0 && size_t{N} * sizeof(T) % 4 == 0 &&
    cuda::std::is_trivially_default_constructible_v<T> && cuda::std::is_trivially_copyable_v<T>;

template <class T, int N>
struct separate_places {
  T at[size_t{N}];
};

template <class T, int N>
union joined_places {
  T at[size_t{N}];
  u32 words[size_t{N} * sizeof(T) / 4];
};

}  // namespace ECHELON_DETAIL

/// A thread's part of a tile: `N` places, which stay in registers as long as each index is a
/// constant, as in an unrolled loop. `values<float, 8> sums{}` is all zero.
///
/// One that you declare suits any tile of its size. Those from tiles of another width, number of
/// runs or level do not compile together.
template <class T, int N>
struct values {
  /// The type of a place.
  using value_type = T;

  /// The places, in the order of the range. Reach them by `[]`.
  cuda::std::conditional_t<detail::in_words<T, N>, detail::joined_places<T, N>,
                           detail::separate_places<T, N>>
      places;

  /// The number of places, valid or not.
  [[nodiscard]] ECHELON_INLINE static constexpr int size() { return N; }

  /// Place `j`.
  [[nodiscard]] ECHELON_INLINE constexpr T& operator[](detail::integer auto j) {
    return places.at[j];
  }
  /// Place `j`, to read.
  [[nodiscard]] ECHELON_INLINE constexpr const T& operator[](detail::integer auto j) const {
    return places.at[j];
  }

  /// The first place.
  [[nodiscard]] ECHELON_INLINE constexpr T* begin() { return places.at; }
  /// The first place, to read.
  [[nodiscard]] ECHELON_INLINE constexpr const T* begin() const { return places.at; }
  /// One past the last place.
  [[nodiscard]] ECHELON_INLINE constexpr T* end() { return places.at + N; }
  /// One past the last place, to read.
  [[nodiscard]] ECHELON_INLINE constexpr const T* end() const { return places.at + N; }
};

namespace ECHELON_DETAIL {

/// What decides which element a place stands for.
template <int Width, int Runs, int Height>
struct tile_shape {};

/// The values that a tile gives. They remember its shape, so that no call mixes two.
template <class T, int N, class Shape>
struct shaped_values : values<T, N> {
  ECHELON_INLINE constexpr shaped_values& operator=(const values<T, N>& plain) {
    static_cast<values<T, N>&>(*this) = plain;
    return *this;
  }
};

/// Plain `values` have the shape `void`, which suits any tile of their size.
template <class T, int N, class Shape>
using values_in =
    cuda::std::conditional_t<cuda::std::is_void_v<Shape>, values<T, N>, shaped_values<T, N, Shape>>;

template <class V>
struct values_traits {};

template <class T, int N>
struct values_traits<values<T, N>> {
  using shape = void;
};

template <class T, int N, class Shape>
struct values_traits<shaped_values<T, N, Shape>> {
  using shape = Shape;
};

template <class V>
concept any_values = requires { typename values_traits<V>::shape; };

template <class... Shapes>
struct first_shape {
  using type = void;
};

template <class Shape, class... Rest>
struct first_shape<Shape, Rest...> {
  using type = cuda::std::conditional_t<cuda::std::is_void_v<Shape>,
                                        typename first_shape<Rest...>::type, Shape>;
};

template <class V, int N, class Shape>
concept fits_shape =
    V::size() == N && (cuda::std::is_void_v<typename values_traits<V>::shape> ||
                       cuda::std::is_same_v<typename values_traits<V>::shape, Shape>);

/// Place `j`, by no access narrower than a word.
template <class T, int N>
ECHELON_DEVICE_INLINE decltype(auto) place(const values<T, N>& given, u32 j) {
  if constexpr (in_words<T, N>)
    return detail::recast<T>(given.places.words[j * sizeof(T) / 4] >> j * sizeof(T) % 4 * 8);
  else
    return given[j];
}

template <class T, int N>
ECHELON_DEVICE_INLINE widened<T> wide_place(const values<T, N>& given, u32 j) {
  if constexpr (in_words<T, N> && is_float16<T>)
    return detail::widened_half<T>(given.places.words[j / 2], j % 2);
  else
    return detail::widen(detail::place(given, j));
}

/// A copy for a rare branch. What that works out from it is not shared with the usual way, which
/// would then have to keep it.
template <class T, int N>
ECHELON_DEVICE_INLINE values<T, N> anew(values<T, N> given) {
  if constexpr (in_words<T, N>) {
    ECHELON_UNROLL
    for (u32& word : given.places.words) detail::conceal(word);
  }
  return given;
}

/// The values of which `make(k)` gives each word.
template <class T, int N, class Shape, class Make>
ECHELON_DEVICE_INLINE values_in<T, N, Shape> generate_words(Make make) {
  values_in<T, N, Shape> made;
  ECHELON_UNROLL
  for (u32 k = 0; k < size_t{N} * sizeof(T) / 4; ++k) made.places.words[k] = make(k);
  return made;
}

template <class T, class Shape, class Make, size_t... Places>
ECHELON_DEVICE_INLINE auto generate_places(Make make, cuda::std::index_sequence<Places...>) {
  if constexpr (cuda::std::is_void_v<Shape>)
    return values<T, sizeof...(Places)>{{{make(u32{Places})...}}};
  else
    return shaped_values<T, sizeof...(Places), Shape>{{{{make(u32{Places})...}}}};
}

/// The values of `make(j)`, made in order. They need no default constructor and no assignment.
template <int N, class Shape, class Make>
ECHELON_DEVICE_INLINE auto generate(Make make) {
  using T = cuda::std::remove_cvref_t<decltype(make(u32{}))>;
  if constexpr (in_words<T, N>) {
    return detail::generate_words<T, N, Shape>([&](u32 k) ECHELON_STEP {
      constexpr u32 each = 4 / sizeof(T);
      u32 word = 0;
      ECHELON_UNROLL
      for (u32 at = 0; at < each; ++at)
        word |= detail::recast<u32>(make(k * each + at)) << at * sizeof(T) * 8;
      return word;
    });
  } else {
    return detail::generate_places<T, Shape>(make, cuda::std::make_index_sequence<size_t{N}>{});
  }
}

}  // namespace ECHELON_DETAIL
}  // namespace echelon
