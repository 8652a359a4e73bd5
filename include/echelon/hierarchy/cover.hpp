#pragma once

#include <echelon/hierarchy/level_makers.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

template <class X, class Y, class Z>
ECHELON_HOST_DEVICE constexpr coordinates<u64> sides(X x, Y y, Z z, const char* name) {
  const quantity side{name, 1, largest<u64>};
  return {detail::narrow<u64, 1>(x, side), detail::narrow<u64, 1>(y, side),
          detail::narrow<u64, 1>(z, side)};
}

/// A grid that shrinks: each level that joins it from below divides its extents, rounding up.
/// Since ceil(ceil(n / a) / b) is ceil(n / (a b)), the order in which they join does not matter.
/// It starts as the problem's size, in 64 bits, and has 32 from when it counts blocks.
/// Each element of the problem gets one `Unit`. A launch cuts one that is `Resident`.
template <class Extents, class Unit, bool Resident = false>
struct covering_grid : level_dimensions<grid_level, Extents> {
  using traits = extents_traits<Extents>;
  static constexpr bool counts_blocks = sizeof(typename traits::index_type) == sizeof(u32);
  static constexpr bool is_unsettled = !counts_blocks && height<Unit> == thread_height;

  constexpr covering_grid() = default;
  ECHELON_HOST_DEVICE constexpr covering_grid(const level_dimensions<grid_level, Extents>& level)
      : level_dimensions<grid_level, Extents>(level) {}

  /// Names the tile that one block covers, when it is not the block itself. Omitted axes are 1.
  template <numeric X, numeric Y = int, numeric Z = int>
    requires(is_unsettled)
  [[nodiscard]] ECHELON_HOST_DEVICE constexpr auto per_block(X x, Y y = 1, Z z = 1) const {
    return divided<true, block_level>(detail::sides(x, y, z, "an extent of per_block"));
  }

  /// Names the elements that each thread takes. Omitted axes are 1.
  template <numeric X, numeric Y = int, numeric Z = int>
    requires(is_unsettled)
  [[nodiscard]] ECHELON_HOST_DEVICE constexpr covering_grid per_thread(X x, Y y = 1,
                                                                       Z z = 1) const {
    return divided<false>(detail::sides(x, y, z, "an extent of per_thread"));
  }

  /// Gives each element one such unit, as in `per(warp)`, in place of a thread.
  template <level_tag Other>
    requires(is_unsettled)
  [[nodiscard]] ECHELON_HOST_DEVICE constexpr covering_grid<Extents, Other, Resident> per(
      Other = {}) const {
    static_assert(height<Other> < grid_height, "echelon: the unit of a cover is below the grid");
    return {*this};
  }

  /// Lets a launch cut the grid to the largest one whose blocks all run at once.
  [[nodiscard]] ECHELON_HOST_DEVICE constexpr covering_grid<Extents, Unit, true> resident() const {
    return {*this};
  }

  /// A divisor of 0 comes from a level that the launch refuses, by the kernel's name.
  template <bool IntoBlocks, class NewUnit = Unit>
  ECHELON_COMMON constexpr auto divided(coordinates<u64> by) const {
    const auto now = traits::read(this->dims);
    const coordinates<u64> next{divide_up(now.x, by.x == 0 ? 1 : by.x),
                                divide_up(now.y, by.y == 0 ? 1 : by.y),
                                divide_up(now.z, by.z == 0 ? 1 : by.z)};
    if constexpr (IntoBlocks || counts_blocks) {
      using blocks = typename traits::template with_index_type<u32>;
      return covering_grid<blocks, NewUnit, Resident>(
          detail::checked_level<grid_level, blocks>(next.x, next.y, next.z));
    } else {
      return covering_grid(level_dimensions<grid_level, Extents>(traits::make(next)));
    }
  }
};

template <class Dims>
struct cover_traits {
  static constexpr bool is_cover = false;
  static constexpr bool lacks_block = false;
  static constexpr bool is_resident = false;
  using unit = thread_level;
  using settled = Dims;
};

template <class Extents, class Unit, bool Resident>
struct cover_traits<covering_grid<Extents, Unit, Resident>> {
  static constexpr bool is_cover = true;
  static constexpr bool lacks_block = !covering_grid<Extents, Unit, Resident>::counts_blocks;
  static constexpr bool is_resident = Resident;
  /// Levels above this height divide the grid.
  static constexpr int counts_from = height<Unit>;
  using unit = Unit;
  /// The same grid, no longer shrinking.
  using settled = level_dimensions<grid_level, Extents>;
};

template <size_t Given>
using problem_extents = dimensions<u64, dynamic, given_extent<1, Given>, given_extent<2, Given>>;

template <size_t Given, class X, class Y = int, class Z = int>
ECHELON_COMMON constexpr auto make_cover(X x, Y y = 1, Z z = 1) {
  constexpr quantity side{"an extent of cover", 0, largest<u64>};
  using extents = problem_extents<Given>;
  const level_dimensions<grid_level, extents> problem = extents_traits<extents>::make(
      {detail::narrow<u64>(x, side), detail::narrow<u64>(y, side), detail::narrow<u64>(z, side)});
  return covering_grid<extents, thread_level>(problem);
}

}  // namespace ECHELON_DETAIL

/// Stands for the smallest grid of whole blocks and clusters that has a thread for each element of
/// a problem of one to three extents. It becomes that grid when `&` joins it with a block. Throws
/// `error` for a negative size, and `&` does so for a grid whose extent would pass 32 bits. Before
/// it is joined, it takes one of these:
///
/// - `.per(unit)` gives each element a unit below the grid, such as `warp`, in place of a thread.
/// - `.per_thread(x, y, z)` gives each thread that many elements, as a loop over `tiles` does.
/// - `.per_block(x, y, z)` gives each block that many, whatever its threads.
///
/// In the last two, omitted axes are 1, and a side below 1 throws `error`. With `.resident()`, a
/// launch takes the largest grid whose blocks all run at once if that is smaller, so the kernel
/// must loop, as over `tiles` or `stride`.
///
/// The launch works that grid out for its kernel, and asks the driver once for each block. It fills
/// x first, and the kernel gets the grid as it was cut. On the host, the hierarchy still counts the
/// whole cover. After `cover(nx, ny).per(warp)`, a block's warps take neighbouring columns of one
/// row, and `h.index(warp, grid)` is the element.
template <detail::numeric... Sizes>
  requires(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= 3)
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto cover(Sizes... sizes) {
  return detail::make_cover<sizeof...(Sizes)>(sizes...);
}

/// `cover` for a problem of three extents.
template <detail::integer Axis = detail::u32>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto cover(dim3 sizes) {
  return detail::make_cover<3>(Axis{sizes.x}, sizes.y, sizes.z);
}

}  // namespace echelon
