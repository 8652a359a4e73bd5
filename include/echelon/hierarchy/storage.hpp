#pragma once

// How a hierarchy holds its levels. Empty bases do it rather than [[no_unique_address]], on whose
// layout nvcc's host and device passes can disagree.

#include <echelon/hierarchy/cover.hpp>

namespace echelon::ECHELON_DETAIL {

template <class Level, class Dims>
struct slot {
  Dims value{};

  constexpr slot() = default;
  ECHELON_HOST_DEVICE constexpr explicit slot(Dims dims) : value(static_cast<Dims&&>(dims)) {}
  ECHELON_HOST_DEVICE constexpr const Dims& get() const { return value; }
  ECHELON_HOST_DEVICE constexpr Dims take() { return static_cast<Dims&&>(value); }
};

template <class Level, class Extents>
  requires(extents_traits<Extents>::dynamic_axes == 0)
struct slot<Level, level_dimensions<Level, Extents>> {
  constexpr slot() = default;
  ECHELON_HOST_DEVICE constexpr explicit slot(const level_dimensions<Level, Extents>&) {}
  ECHELON_HOST_DEVICE constexpr level_dimensions<Level, Extents> get() const { return {}; }
  ECHELON_HOST_DEVICE constexpr level_dimensions<Level, Extents> take() { return {}; }
};

template <class Level, class Dims>
ECHELON_HOST_DEVICE constexpr decltype(auto) stored(const slot<Level, Dims>& holder) {
  return holder.get();
}

/// Moves a level out. Its extents stay readable.
template <class Level, class Dims>
ECHELON_HOST_DEVICE constexpr Dims taken(slot<Level, Dims>& holder) {
  return holder.take();
}

template <class Level, class Shape>
using stored_type = decltype(detail::taken<Level>(cuda::std::declval<Shape&>()));

/// nvcc puts brackets around a call that it can fold, which makes `decltype(h.level(block).dims)` a
/// reference for the host's compiler.
ECHELON_HOST_DEVICE inline void prevent_folding() {}

/// The base of `hierarchy_dimensions`, which is what the queries see. `Dims` go from the top down.
template <class Unit, class... Dims>
struct shape : slot<typename Dims::level_type, Dims>... {
  constexpr shape() = default;
  ECHELON_HOST_DEVICE constexpr explicit shape(Dims... dims)
      : slot<typename Dims::level_type, Dims>(static_cast<Dims&&>(dims))... {}
};

template <class Shape>
struct shape_traits;

template <class Unit, class... Dims>
struct shape_traits<shape<Unit, Dims...>> {
  using unit = Unit;
  using tags = tag_list<typename Dims::level_type...>;
  using top = typename first_of<tags>::type;

  template <class Level>
  static constexpr bool has = (cuda::std::is_same_v<Level, typename Dims::level_type> || ...);
  template <class Level>
  static constexpr bool knows = has<Level> || cuda::std::is_same_v<Level, Unit>;

  static constexpr bool stacks = levels_stack<typename Dims::level_type..., Unit>;
  static constexpr bool has_cover = (cover_traits<Dims>::is_cover || ...);
  static constexpr bool cover_lacks_block = (cover_traits<Dims>::lacks_block || ...);

  /// Whether a level above `Low` and up to `High` counts in 64 bits.
  template <int Low, int High>
  static constexpr bool is_wide =
      ((Low<height<typename Dims::level_type> && height<typename Dims::level_type> <= High &&
            sizeof(typename Dims::level_type::product_type)> sizeof(u32)) ||
       ...);
};

}  // namespace echelon::ECHELON_DETAIL
