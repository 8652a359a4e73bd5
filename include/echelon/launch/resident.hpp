#pragma once

// How a launch cuts the grid of `cover(...).resident()`.

#include <echelon/launch/request.hpp>

namespace echelon::ECHELON_DETAIL {

/// `resident_grid`, which asks the driver only once for each context and kind of block.
u32 known_resident_grid(kernel_state& kernel, const launch_request& request);

/// Asks ahead of a launch that ends in `Action`.
template <class Action>
struct ECHELON_PER_BINARY room_question {
  static constexpr bool launches = false;
  static constexpr bool is_recorded = Action::is_recorded;
  static constexpr bool may_fall_back = Action::may_fall_back;
  CUstream stream;

  /// A recording goes on without the kernel.
  static u32 empty() { return 1; }
  u32 operator()(kernel_state& kernel, const launch_request& request, void**,
                 const argument_size*) const {
    return known_resident_grid(kernel, request);
  }
};

/// The largest grid within `whole` that has at most `most` elements, filled along x first. Neither
/// is empty.
constexpr coordinates<u32> cut_to(coordinates<u32> whole, u32 most) {
  const auto take = [&](u32 extent) {
    const u32 taken = extent < most ? extent : most;
    most /= taken;
    return taken;
  };
  return {take(whole.x), take(whole.y), take(whole.z)};
}

/// `h` with a plain grid of at most `most` elements, unless it is empty.
template <class H>
constexpr auto with_cut_grid(const H& h, u32 most) {
  typename hierarchy_traits<H>::settled cut = h;
  using dims = stored_type<grid_level, decltype(cut)>;
  using extents = extents_traits<typename dims::extents_type>;
  auto& grid = static_cast<slot<grid_level, dims>&>(cut).value.dims;
  if (const coordinates<u32> whole = extents::read(grid);
      whole.x != 0 && whole.y != 0 && whole.z != 0)
    grid = extents::make(cut_to(whole, most));
  return cut;
}

}  // namespace echelon::ECHELON_DETAIL
