#pragma once

// How a hierarchy holds its levels. Empty bases do it rather than [[no_unique_address]], on whose
// layout nvcc's host and device passes can disagree.

#include <echelon/hierarchy/cover.hpp>

namespace echelon::ECHELON_DETAIL {

/// Whether a level's type says all there is to it.
template <class Dims>
inline constexpr bool is_stored_in_type = false;
template <class Level, class T, size_t... Extents>
inline constexpr bool
    is_stored_in_type<level_dimensions<Level, cuda::std::extents<T, Extents...>>> =
        ((Extents != dynamic) && ...);

/// It is made from a pointer, since each copy of a slot would else try to make a `Dims` of it.
template <class Level, class Dims, bool Empty = is_stored_in_type<Dims>>
struct slot {
  Dims value{};

  constexpr slot() = default;
  ECHELON_HOST_DEVICE constexpr explicit slot(Dims* dims) : value(static_cast<Dims&&>(*dims)) {}
  ECHELON_HOST_DEVICE constexpr const Dims& get() const { return value; }
  ECHELON_HOST_DEVICE constexpr Dims take() { return static_cast<Dims&&>(value); }
};

template <class Level, class Dims>
struct slot<Level, Dims, true> {
  constexpr slot() = default;
  ECHELON_HOST_DEVICE constexpr explicit slot(Dims*) {}
  ECHELON_HOST_DEVICE constexpr Dims get() const { return {}; }
  ECHELON_HOST_DEVICE constexpr Dims take() { return {}; }
};

template <class Level, class Dims, bool Empty>
ECHELON_HOST_DEVICE constexpr decltype(auto) stored(const slot<Level, Dims, Empty>& holder) {
  return holder.get();
}

/// Moves a level out. Its extents stay readable.
template <class Level, class Dims, bool Empty>
ECHELON_HOST_DEVICE constexpr Dims taken(slot<Level, Dims, Empty>& holder) {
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
  ECHELON_HOST_DEVICE constexpr explicit shape(Dims&&... dims)
      : slot<typename Dims::level_type, Dims>(__builtin_addressof(dims))... {}
};

/// What follows from a shape's levels whatever their extents. Shapes that share it are compiled
/// once.
template <class Unit, bool CoverLacksBlock, class... Levels>
struct outline {
  using outline_type = outline;
  using unit = Unit;
  using tags = tag_list<Levels...>;
  using top = typename first_of<tags>::type;
  static constexpr size_t levels = sizeof...(Levels);

  template <class Level>
  static constexpr bool has = (cuda::std::is_same_v<Level, Levels> || ...);
  template <class Level>
  static constexpr bool knows = has<Level> || cuda::std::is_same_v<Level, Unit>;

  static constexpr bool stacks = levels_stack<Levels..., Unit>;
  static constexpr bool cover_lacks_block = CoverLacksBlock;

  /// Whether a level above `Low` and up to `High` counts in 64 bits.
  template <int Low, int High>
  static constexpr bool is_wide =
      ((is_between<Low, High, Levels> && sizeof(typename Levels::product_type) > sizeof(u32)) ||
       ...);
};

template <class Shape>
struct shape_traits;

template <class Unit, class... Dims>
struct shape_traits<shape<Unit, Dims...>>
    : outline<Unit, (cover_traits<Dims>::lacks_block || ...), typename Dims::level_type...> {};

}  // namespace echelon::ECHELON_DETAIL
