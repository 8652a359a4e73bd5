#pragma once

// What a shape's type tells of its extents between two heights. Ordinary functions work this out,
// since templates would be compiled again for each shape.

#include <echelon/hierarchy/span.hpp>

namespace echelon::ECHELON_DETAIL {

template <class T>
ECHELON_HOST_DEVICE constexpr coordinates<T> times(coordinates<T> left, coordinates<T> right) {
  return {detail::times(left.x, right.x), detail::times(left.y, right.y),
          detail::times(left.z, right.z)};
}

template <class T>
ECHELON_HOST_DEVICE constexpr T volume(coordinates<T> extents) {
  return detail::times(extents.x, detail::times(extents.y, extents.z));
}

struct static_level {
  int height;
  coordinates<static_size> extents;
};

template <class Dims, class Extents = extents_traits<typename Dims::extents_type>>
ECHELON_HOST_DEVICE constexpr coordinates<static_size> static_extents_of() {
  return {{Extents::x}, {Extents::y}, {Extents::z}};
}

template <size_t N>
ECHELON_HOST_DEVICE constexpr coordinates<static_size> static_between(
    int low, int high, const static_level (&levels)[N]) {
  coordinates<static_size> product{{1}, {1}, {1}};
  if (threads_in(high) > 1 && threads_in(low) != 0) {
    product.x.value = threads_in(high) / threads_in(low);
    return product;
  }
  if (threads_in(low) > 1 && high >= block_height) {
    const size_t threads =
        detail::volume(detail::static_between(thread_height, block_height, levels)).value;
    product.x.value = threads == dynamic ? dynamic : divide_up(threads, threads_in(low));
    low = block_height;
  }
  for (const static_level& level : levels) {
    if (low < level.height && level.height <= high) product = detail::times(product, level.extents);
  }
  return product;
}

template <size_t X, size_t Y, size_t Z>
struct static_axes {
  static constexpr size_t x = X;
  static constexpr size_t y = Y;
  static constexpr size_t z = Z;
  /// At least the largest axis, and `dynamic` if any is.
  static constexpr size_t most = X | Y | Z;
  static constexpr size_t count = detail::volume<static_size>({{X}, {Y}, {Z}}).value;
};

template <class Shape, int Low, int High>
struct axes_between;

template <class Unit, class... Dims, int Low, int High>
struct axes_between<shape<Unit, Dims...>, Low, High> {
  static constexpr coordinates<static_size> value = detail::static_between<sizeof...(Dims)>(
      Low, High, {{height<typename Dims::level_type>, detail::static_extents_of<Dims>()}...});
  using type = static_axes<value.x.value, value.y.value, value.z.value>;
};

// The two levels of the usual launch need no arithmetic.

template <class Grid, size_t... Block>
struct axes_between<shape<thread_level, Grid, usual_level<block_level, Block...>>, thread_height,
                    block_height> {
  using type = static_axes<Block...>;
};

template <size_t... Grid, size_t... Block>
struct axes_between<
    shape<thread_level, usual_level<grid_level, Grid...>, usual_level<block_level, Block...>>,
    block_height, grid_height> {
  using type = static_axes<Grid...>;
};

template <class Shape, int Low, int High>
using static_extents = typename axes_between<Shape, Low, High>::type;

template <class Shape, int Low, int High>
inline constexpr size_t static_count_between = static_extents<Shape, Low, High>::count;

}  // namespace echelon::ECHELON_DETAIL
