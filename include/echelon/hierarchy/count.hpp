#pragma once

// `extents` and `count` between two heights. Static levels never read `h`, so they answer in a
// constant expression.

#include <echelon/hierarchy/static_extents.hpp>

namespace echelon::ECHELON_DETAIL {

/// The sub-groups of `Size` threads that hold `threads`.
template <u32 Size, class T>
ECHELON_HOST_DEVICE constexpr T groups_for(T threads) {
#ifdef __CUDA_ARCH__
  // A block that is running is too small for the sum to wrap.
  return (threads + (Size - 1)) / Size;
#else
  return static_cast<T>(divide_up(threads, Size));
#endif
}

template <class T, class Dims>
ECHELON_COMMON constexpr coordinates<T> level_extents(
    [[maybe_unused]] const slot<typename Dims::level_type, Dims>* holder) {
  using traits = extents_traits<typename Dims::extents_type>;
  if constexpr (traits::dynamic_axes == 0) {
    return {T{traits::x}, T{traits::y}, T{traits::z}};
  } else {
    constexpr int level = height<typename Dims::level_type>;
    const auto values = traits::read(holder->value.dims);
    return {detail::narrow<T>(values.x, axis_limits(level, 0)),
            detail::narrow<T>(values.y, axis_limits(level, 1)),
            detail::narrow<T>(values.z, axis_limits(level, 2))};
  }
}

// These do not name the shape, so each is compiled once for all shapes that have the level.

template <class T, class Dims>
ECHELON_HOST_DEVICE constexpr void multiply_by_level(
    coordinates<T>& product, const slot<typename Dims::level_type, Dims>* holder) {
  product = detail::times(product, detail::level_extents<T, Dims>(holder));
}

template <class T, class Skipped>
ECHELON_HOST_DEVICE constexpr void multiply_by_level(coordinates<T>&, const Skipped*) {}

template <class T, int Low, int High, class Unit, class... Dims>
ECHELON_HOST_DEVICE constexpr coordinates<T> extents_between(
    [[maybe_unused]] const shape<Unit, Dims...>* h) {
  using known = static_extents<shape<Unit, Dims...>, Low, High>;
#if defined(__CUDA_ARCH__) && !ECHELON_CLANG_CUDA
  // With the constants at hand so early, NVIDIA's compilers make a longer loop of a stride.
  constexpr bool at_once = is_sub_group<High>;
#else
  constexpr bool at_once = known::most < dynamic && known::most <= largest<T>;
#endif
  if constexpr (at_once) {
    return {T{known::x}, T{known::y}, T{known::z}};
  } else if constexpr (is_sub_group<Low>) {
    const T groups = detail::groups_for<threads_at<Low>>(
        detail::volume(detail::extents_between<T, thread_height, block_height>(h)));
    return detail::times(coordinates<T>{groups, T{1}, T{1}},
                         detail::extents_between<T, block_height, High>(h));
  } else {
    coordinates<T> product{T{1}, T{1}, T{1}};
    (detail::multiply_by_level<
         T, cuda::std::conditional_t<is_between<Low, High, typename Dims::level_type>, Dims, void>>(
         product, h),
     ...);
    return product;
  }
}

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
