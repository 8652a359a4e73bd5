#pragma once

// `extents` and `count` between two heights. `T` is an integer type, or `static_size`, for which
// `h` may be null. Static levels never read `h`, so they answer in a constant expression.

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

/// The sub-groups of `Size` threads that hold `threads`.
template <u32 Size, class T>
ECHELON_HOST_DEVICE constexpr T groups_for(T threads) {
  if constexpr (cuda::std::is_same_v<T, static_size>) {
    return {threads.value == dynamic ? dynamic : detail::groups_for<Size>(threads.value)};
  } else {
#ifdef __CUDA_ARCH__
    // A block that is running is too small for the sum to wrap.
    return (threads + (Size - 1)) / Size;
#else
    return static_cast<T>(divide_up(threads, Size));
#endif
  }
}

template <class T, class Dims>
ECHELON_HOST_DEVICE constexpr coordinates<T> level_extents(
    [[maybe_unused]] const slot<typename Dims::level_type, Dims>* holder) {
  using traits = extents_traits<typename Dims::extents_type>;
  if constexpr (cuda::std::is_same_v<T, static_size> || traits::dynamic_axes == 0) {
    return {T{traits::x}, T{traits::y}, T{traits::z}};
  } else {
    constexpr int level = height<typename Dims::level_type>;
    const auto values = traits::read(holder->value.dims);
    return {detail::narrow<T>(values.x, axis_limits(level, 0)),
            detail::narrow<T>(values.y, axis_limits(level, 1)),
            detail::narrow<T>(values.z, axis_limits(level, 2))};
  }
}

template <class T, int Low, int High, class Dims, class Shape>
ECHELON_HOST_DEVICE constexpr void multiply_by_level([[maybe_unused]] coordinates<T>& product,
                                                     [[maybe_unused]] const Shape* h) {
  constexpr int level = height<typename Dims::level_type>;
  if constexpr (Low < level && level <= High) {
    product = detail::times(product, detail::level_extents<T, Dims>(h));
  }
}

template <class T, int Low, int High, class Unit, class... Dims>
ECHELON_HOST_DEVICE constexpr coordinates<T> extents_between(
    [[maybe_unused]] const shape<Unit, Dims...>* h) {
  coordinates<T> product{T{1}, T{1}, T{1}};
  if constexpr (is_sub_group<High> && threads_at<Low> != 0) {
    product.x = T{threads_at<High> / threads_at<Low>};
  } else if constexpr (is_sub_group<Low> && High >= block_height) {
    product.x = detail::groups_for<threads_at<Low>>(
        detail::volume(detail::extents_between<T, thread_height, block_height>(h)));
    product = detail::times(product, detail::extents_between<T, block_height, High>(h));
  } else {
    (detail::multiply_by_level<T, Low, High, Dims>(product, h), ...);
  }
  return product;
}

template <class Shape, int Low, int High>
struct static_extents {
  static constexpr coordinates<static_size> value =
      detail::extents_between<static_size, Low, High>(static_cast<const Shape*>(nullptr));
  static constexpr size_t x = value.x.value;
  static constexpr size_t y = value.y.value;
  static constexpr size_t z = value.z.value;
};

template <class Shape, int Low, int High>
inline constexpr size_t static_count_between =
    detail::volume(static_extents<Shape, Low, High>::value).value;

/// Works in 32 bits wherever the hardware's limits allow it.
template <class T, int Low, int High, class Shape>
ECHELON_HOST_DEVICE constexpr T count_between(const Shape* h) {
  if constexpr (Low < block_height && block_height < High) {
    return detail::times(detail::count_between<T, block_height, High>(h),
                         static_cast<T>(detail::count_between<u32, Low, block_height>(h)));
  } else {
    const auto extents = detail::extents_between<T, Low, High>(h);
#ifdef __CUDA_ARCH__
    if constexpr (High <= grid_height) {
      return static_cast<T>(static_cast<u32>(extents.y * extents.z)) * static_cast<u32>(extents.x);
    } else
#endif
      return detail::volume(extents);
  }
}

}  // namespace echelon::ECHELON_DETAIL
