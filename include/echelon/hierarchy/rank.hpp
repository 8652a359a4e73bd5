#pragma once

// `index` and `rank` between two heights, as functions of plain values.

#include <echelon/hierarchy/count.hpp>

namespace echelon::ECHELON_DETAIL {

/// Where the hardware says a thread is.
struct position {
  coordinates<u32> thread_in_block;
  coordinates<u32> block_in_cluster;
  coordinates<u32> block_in_grid;
  coordinates<u32> cluster_in_grid;
  u32 block_rank_in_cluster;
  coordinates<u32> blocks_per_grid;
};

template <class T, int Low, int High, class Shape>
ECHELON_HOST_DEVICE constexpr T rank_between(const Shape* h, const position& at);

/// `index`, where the type says of each axis whether it has only one place.
template <bool OneX, bool OneY, bool OneZ>
ECHELON_HOST_DEVICE constexpr coordinates<u32> within(coordinates<u32> index) {
  return {OneX ? 0 : index.x, OneY ? 0 : index.y, OneZ ? 0 : index.z};
}

template <class T>
ECHELON_HOST_DEVICE constexpr T flatten(coordinates<u32> index, coordinates<u32> size) {
  const u32 row = index.z * size.y + index.y;
  return static_cast<T>(row) * static_cast<T>(size.x) + static_cast<T>(index.x);
}

/// Dynamic extents come from the hardware, since ptxas makes better code from its own registers
/// than from parameters.
template <class T, class Known>
ECHELON_COMMON constexpr T rank_in_grid(const position& at) {
  return detail::flatten<T>(
      detail::within<Known::x == 1, Known::y == 1, Known::z == 1>(at.block_in_grid),
      {Known::x == dynamic ? at.blocks_per_grid.x : static_cast<u32>(Known::x),
       Known::y == dynamic ? at.blocks_per_grid.y : static_cast<u32>(Known::y), 0});
}

/// A user's level tiles the threads of a block, or the blocks of the grid, along each axis.
template <int Low, int High, class Shape>
ECHELON_HOST_DEVICE constexpr coordinates<u32> index_in_tiles([[maybe_unused]] const Shape* h,
                                                              const position& at) {
  constexpr bool in_block = High <= block_height;
  constexpr int base = in_block ? thread_height : block_height;
  static_assert(High <= grid_height, "echelon: a kernel has no position in a level above the grid");
  static_assert(height<typename shape_traits<Shape>::unit> <= base,
                "echelon: this fragment lacks the size of its unit, so it has no rank or index");
  coordinates<u32> index = in_block ? at.thread_in_block : at.block_in_grid;
  if constexpr (Low != base) {
    const auto tile = detail::extents_between<u32, base, Low>(h);
    index = {index.x / tile.x, index.y / tile.y, index.z / tile.z};
  }
  if constexpr (High != block_height && High != grid_height) {
    const auto tiles = detail::extents_between<u32, Low, High>(h);
    index = {index.x % tiles.x, index.y % tiles.y, index.z % tiles.z};
  }
  return index;
}

template <class T, int Low, int High, class Shape>
ECHELON_HOST_DEVICE constexpr coordinates<T> index_between([[maybe_unused]] const Shape* h,
                                                           [[maybe_unused]] const position& at) {
  if constexpr (Low < block_height && block_height < High) {
    const auto outer = detail::index_between<u32, block_height, High>(h, at);
    const auto inner = detail::index_between<u32, Low, block_height>(h, at);
    const auto size = detail::extents_between<u32, Low, block_height>(h);
    return {T{outer.x} * size.x + inner.x, T{outer.y * size.y + inner.y},
            T{outer.z * size.z + inner.z}};
  } else {
    coordinates<u32> index{};
    if constexpr (Low == High) {
      index = {0, 0, 0};
    } else if constexpr (is_sub_group<Low> || is_sub_group<High>) {
      index.x = detail::rank_between<u32, thread_height, block_height>(h, at);
      if constexpr (is_sub_group<High>) index.x %= threads_at<High>;
      if constexpr (is_sub_group<Low>) index.x /= threads_at<Low>;
    } else if constexpr (Low == block_height && High == cluster_height) {
      index = at.block_in_cluster;
    } else if constexpr (Low == cluster_height && High == grid_height) {
      index = at.cluster_in_grid;
    } else if constexpr (Low == thread_height && High == block_height) {
      index = at.thread_in_block;
    } else if constexpr (Low == block_height && High == grid_height) {
      index = at.block_in_grid;
    } else {
      index = detail::index_in_tiles<Low, High>(h, at);
    }
    using known = static_extents<Shape, Low, High>;
    return {known::x == 1 ? 0 : index.x, known::y == 1 ? 0 : index.y, known::z == 1 ? 0 : index.z};
  }
}

/// As in cooperative groups, x varies fastest, and a block's threads have consecutive ranks.
template <class T, int Low, int High, class Shape>
ECHELON_HOST_DEVICE constexpr T rank_between([[maybe_unused]] const Shape* h, const position& at) {
  if constexpr (Low == thread_height && High == grid_height) {
    // The next case, in fewer steps for each shape to compile.
    using known = static_extents<Shape, thread_height, block_height>;
    const T outer = detail::rank_in_grid<T, static_extents<Shape, block_height, High>>(at);
    const auto size = detail::extents_between<u32, thread_height, block_height>(h);
    return outer * static_cast<T>(size.y * size.z * size.x) +
           static_cast<T>(detail::flatten<u32>(
               detail::within<known::x == 1, known::y == 1, known::z == 1>(at.thread_in_block),
               size));
  } else if constexpr (Low < block_height && block_height < High) {
    const T outer = detail::rank_between<T, block_height, High>(h, at);
    return outer * static_cast<T>(detail::count_between<u32, Low, block_height>(h)) +
           static_cast<T>(detail::rank_between<u32, Low, block_height>(h, at));
  } else if constexpr (Low == block_height && High == cluster_height) {
    return static_cast<T>(at.block_rank_in_cluster);
  } else if constexpr (Low == block_height && High == grid_height) {
    return detail::rank_in_grid<T, static_extents<Shape, Low, High>>(at);
  } else {
    const auto index = detail::index_between<u32, Low, High>(h, at);
    return detail::flatten<T>(index, detail::extents_between<u32, Low, High>(h));
  }
}

/// Whether the rank is 0, without its products.
template <int Low, int High, class Shape>
ECHELON_HOST_DEVICE constexpr bool is_first_between([[maybe_unused]] const Shape* h,
                                                    const position& at) {
  if constexpr (Low < block_height && block_height < High) {
    return detail::is_first_between<block_height, High>(h, at) &&
           detail::is_first_between<Low, block_height>(h, at);
  } else if constexpr (Low == block_height && High == cluster_height) {
    return at.block_rank_in_cluster == 0;
  } else {
    const auto index = detail::index_between<u32, Low, High>(h, at);
    return (index.x | index.y | index.z) == 0;
  }
}

/// Whether the type tells that a block is whole sub-groups of `Size` threads.
template <class Shape, u32 Size>
ECHELON_HOST_DEVICE constexpr bool divides_block() {
  using known = static_extents<Shape, thread_height, block_height>;
  return least_extent(known::x) * least_extent(known::y) * least_extent(known::z) % Size == 0;
}

/// The threads of the caller's sub-group, of which a block's last may have fewer than the others.
template <int Height, class Shape>
ECHELON_HOST_DEVICE constexpr u32 threads_in_group([[maybe_unused]] const Shape* h,
                                                   [[maybe_unused]] const position& at) {
  constexpr u32 whole = threads_at<Height>;
  if constexpr (detail::divides_block<Shape, whole>()) {
    return whole;
  } else {
    const u32 left = detail::count_between<u32, thread_height, block_height>(h) -
                     detail::rank_between<u32, Height, block_height>(h, at) * whole;
    return left < whole ? left : whole;
  }
}

}  // namespace echelon::ECHELON_DETAIL
