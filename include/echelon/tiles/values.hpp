#pragma once

#include <echelon/hierarchy/arithmetic.hpp>

namespace echelon {

/// A thread's part of a tile: `N` places, which stay in registers as long as each index is a
/// constant, as in an unrolled loop. `values<float, 8> sums{}` is all zero.
template <class T, int N>
struct values {
  /// The type of a place.
  using value_type = T;

  /// The places, in the order of the range.
  T places[static_cast<detail::size_t>(N)];

  /// The number of places, valid or not.
  [[nodiscard]] ECHELON_INLINE static constexpr int size() { return N; }

  /// Place `j`.
  [[nodiscard]] ECHELON_INLINE constexpr T& operator[](detail::integer auto j) { return places[j]; }
  /// Place `j`, to read.
  [[nodiscard]] ECHELON_INLINE constexpr const T& operator[](detail::integer auto j) const {
    return places[j];
  }

  /// The first place.
  [[nodiscard]] ECHELON_INLINE constexpr T* begin() { return places; }
  /// The first place, to read.
  [[nodiscard]] ECHELON_INLINE constexpr const T* begin() const { return places; }
  /// One past the last place.
  [[nodiscard]] ECHELON_INLINE constexpr T* end() { return places + N; }
  /// One past the last place, to read.
  [[nodiscard]] ECHELON_INLINE constexpr const T* end() const { return places + N; }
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
using values_in = cuda::std::conditional_t<cuda::std::is_void_v<Shape>, values<T, N>,
                                           shaped_values<T, N, Shape>>;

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
concept fits_shape = V::size() == N && (cuda::std::is_void_v<typename values_traits<V>::shape> ||
                                        cuda::std::is_same_v<typename values_traits<V>::shape, Shape>);

/// The values of `make(j)`, made in order. They need no default constructor and no assignment.
template <class Shape, class Make, size_t... Places>
ECHELON_INLINE constexpr auto generate(Make make, cuda::std::index_sequence<Places...>) {
  using T = cuda::std::remove_cvref_t<decltype(make(u32{}))>;
  constexpr int n = sizeof...(Places);
  if constexpr (cuda::std::is_void_v<Shape>)
    return values<T, n>{{make(u32{Places})...}};
  else
    return shaped_values<T, n, Shape>{{{make(u32{Places})...}}};
}

template <int N, class Shape, class Make>
ECHELON_INLINE constexpr auto generate(Make make) {
  return detail::generate<Shape>(make, cuda::std::make_index_sequence<static_cast<size_t>(N)>{});
}

}  // namespace ECHELON_DETAIL
}  // namespace echelon
