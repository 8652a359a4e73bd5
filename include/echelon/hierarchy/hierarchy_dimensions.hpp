#pragma once

#include <echelon/hierarchy/barriers.hpp>
#include <echelon/hierarchy/stride_interval.hpp>
#include <echelon/hierarchy/stride_positions.hpp>

// What a query works on. A release build has no function for it, which each shape would compile.
#if ECHELON_DEVICE_CHECKS
#define ECHELON_CHECKED (detail::assert_running<base>(this), static_cast<const base*>(this))
#else
#define ECHELON_CHECKED static_cast<const base*>(this)
#endif

namespace echelon {

/// The shape of a launch, or of a part of one: `Levels` from the top down, over the unit `Bottom`.
/// It is trivially copyable and stores only dynamic extents. `make_hierarchy` and `&` make one.
///
/// A query takes a unit and a level, as tags or as template arguments. They default to the bottom
/// unit (`thread`, unless this is a fragment) and the top level.
///
/// With no cluster level, a cluster is one block. Sub-groups follow from the block and lie along x,
/// whatever its shape. Each starts at a multiple of its size, and the last has the threads that are
/// left. It counts as a unit, so `count(warp, block)` rounds up. `count(thread, warp)` is still 32,
/// and `reduce(h, warp, 1)` gives the true number.
///
/// Without `NDEBUG`, a kernel's query asserts that the hierarchy matches the running launch. A
/// plain C++ compiler and NVRTC take this type too.
template <class Bottom, class... Levels>
class hierarchy_dimensions : public detail::shape<Bottom, Levels...> {
  using base = detail::shape<Bottom, Levels...>;
  using traits = detail::shape_traits<base>;
  using top = typename traits::top;

  template <class Unit, class Level>
  using span = detail::span<base, Unit, Level>;
  template <class Unit, class Level>
  using known = detail::static_extents<base, span<Unit, Level>::low, span<Unit, Level>::high>;

 public:
  /// The result of `extents(Unit{}, Level{})`.
  template <class Unit = Bottom, class Level = top>
  using extents_type = query_extents<typename span<Unit, Level>::index_type, known<Unit, Level>::x,
                                     known<Unit, Level>::y, known<Unit, Level>::z>;

  /// Dynamic extents are 0.
  constexpr hierarchy_dimensions() = default;
  /// From its levels, in the order of the type.
  ECHELON_HOST_DEVICE constexpr explicit hierarchy_dimensions(Levels... levels)
      : base(static_cast<Levels&&>(levels)...) {}

  /// Converts from another hierarchy of the same levels, if no static extent is made up on the way.
  ///
  /// So a kernel that takes a dynamic block accepts a static one, though a run-time kernel does so
  /// only with a signature. The result of `cover` converts to that of `grid_dims`.
  template <class... Others>
    requires(sizeof...(Others) == sizeof...(Levels)) &&
            (!cuda::std::is_same_v<detail::tag_list<Others...>, detail::tag_list<Levels...>>) &&
            (cuda::std::is_convertible_v<Others, Levels> && ...)
  ECHELON_HOST_DEVICE constexpr hierarchy_dimensions(
      const hierarchy_dimensions<Bottom, Others...>& other)
      : base(Levels(detail::stored<typename Others::level_type>(other))...) {}

  /// The number of units in the level if the type fixes it, else `dynamic`.
  template <detail::level_tag Unit = Bottom, detail::level_tag Level = top>
  [[nodiscard]] ECHELON_HOST_DEVICE static constexpr detail::size_t static_count(Unit = {},
                                                                                 Level = {}) {
    return detail::static_count_between<base, span<Unit, Level>::low, span<Unit, Level>::high>;
  }

  /// The number of units in the level. A constant expression wherever the extents are static.
  template <detail::level_tag Unit = Bottom, detail::level_tag Level = top>
  [[nodiscard]] ECHELON_HOST_DEVICE constexpr auto count(Unit = {}, Level = {}) const {
    using s = span<Unit, Level>;
    return detail::count_between<typename s::count_type, s::low, s::high>(ECHELON_CHECKED);
  }

  /// `count` as a `T`. If it does not fit, the host throws `error`, and a debug build of a kernel
  /// asserts.
  template <class T, detail::level_tag Unit = Bottom, detail::level_tag Level = top>
  [[nodiscard]] ECHELON_HOST_DEVICE constexpr T count_as(Unit = {}, Level = {}) const {
    return detail::narrow<T>(count<Unit, Level>(), {"the count", 0, detail::largest<T>});
  }

  /// The number of units in the level along each axis. Static axes stay static.
  template <detail::level_tag Unit = Bottom, detail::level_tag Level = top>
  [[nodiscard]] ECHELON_HOST_DEVICE constexpr auto extents(Unit = {}, Level = {}) const {
    using s = span<Unit, Level>;
    return extents_type<Unit, Level>(
        detail::extents_between<typename s::index_type, s::low, s::high>(ECHELON_CHECKED));
  }

  /// The number of the calling thread's unit within its level, below `count`.
  ///
  /// It counts as cooperative groups do, so in two dimensions it is no row-major offset.
  template <detail::level_tag Unit = Bottom, detail::level_tag Level = top>
  ECHELON_DEVICE_QUERY auto rank(Unit = {}, Level = {}) const {
    using s = span<Unit, Level>;
    return detail::rank_between<typename s::count_type, s::low, s::high>(
        ECHELON_CHECKED, detail::read_position<Unit>());
  }

  /// `rank` as a `T`. A debug build asserts that it fits.
  template <class T, detail::level_tag Unit = Bottom, detail::level_tag Level = top>
  [[nodiscard]] ECHELON_DEVICE T rank_as(Unit = {}, Level = {}) const {
    return detail::narrow<T>(rank<Unit, Level>(), {"the rank", 0, detail::largest<T>});
  }

  /// The position of the calling thread's unit within its level along each axis, below `extents`.
  template <detail::level_tag Unit = Bottom, detail::level_tag Level = top>
  ECHELON_DEVICE_QUERY auto index(Unit = {}, Level = {}) const {
    using s = span<Unit, Level>;
    return detail::index_between<typename s::index_type, s::low, s::high>(
        ECHELON_CHECKED, detail::read_position<Unit>());
  }

  /// Whether the calling thread's unit has rank 0 within its level.
  template <detail::level_tag Unit = Bottom, detail::level_tag Level = top>
  [[nodiscard]] ECHELON_DEVICE bool is_first(Unit = {}, Level = {}) const {
    using s = span<Unit, Level>;
    return detail::is_first_between<s::low, s::high>(ECHELON_CHECKED,
                                                     detail::read_position<Unit>());
  }

  /// The calling unit's share of `[0, n)`: its rank, then every `count`-th value. The values have
  /// the type of `n`, and do not wrap for any `n` below 2^63. A block's last sub-group shares
  /// them among the units that it has.
  ///
  /// It counts in 32 bits if `n` is an `int` or narrower, and else in 64. With a static block and a
  /// short, constant `n`, put `#pragma unroll` on the loop: nvcc may else unroll it less than in a
  /// plain kernel. With a dynamic block, clang warns that it cannot.
  template <detail::level_tag Unit = Bottom, detail::level_tag Level = top, detail::integer N>
  ECHELON_DEVICE_QUERY auto stride(N n, Unit = {}, Level = {}) const {
    using s = span<Unit, Level>;
    return detail::stride_between<detail::stride_value<N>, s::low, s::high>(
        ECHELON_CHECKED, detail::read_position<Unit>(), n);
  }

  /// The calling unit's share of `[begin, end)`, which is empty unless `begin` is below `end`. The
  /// values have the type of both, or are `long long` if those differ. They never wrap.
  template <detail::level_tag Unit = Bottom, detail::level_tag Level = top, detail::integer Begin,
            detail::integer End>
  ECHELON_DEVICE_QUERY auto stride(Begin begin, End end, Unit = {}, Level = {}) const {
    using s = span<Unit, Level>;
    using value = detail::interval_value<Begin, End>;
    const detail::position at = detail::read_position<Unit>();
    return detail::strided_interval<value>(
        detail::rank_between<detail::stride_rank<s::high>, s::low, s::high>(ECHELON_CHECKED, at),
        detail::sharers<s::low, s::high>(static_cast<const base*>(this), at),
        static_cast<value>(begin), static_cast<value>(end));
  }

  /// The calling unit's share of the positions within two or three extents, as in
  /// `for (auto [x, y] : h.stride({nx, ny}))`. Each goes to one unit, and x varies fastest.
  ///
  /// Units that the type puts in a line, such as a warp's threads or a launch with only x extents,
  /// take the positions in turn, row after row. Otherwise each axis strides by itself, as nested
  /// loops do, so shape the grid like the problem.
  template <detail::level_tag Unit = Bottom, detail::level_tag Level = top, detail::integer N,
            detail::size_t Axes>
  ECHELON_DEVICE_QUERY auto stride(const N (&extents)[Axes], Unit = {}, Level = {}) const {
    static_assert(Axes == 2 || Axes == 3,
                  "echelon: the braces of stride hold two or three extents");
    using s = span<Unit, Level>;
    using value = detail::stride_value<N>;
    return detail::positions_between<Axes, s::low, s::high>(
        ECHELON_CHECKED, detail::read_position<Unit>(),
        coordinates<value>{extents[0], extents[1], extents[Axes - 1]});
  }

  /// The same for two extents of different types. The positions are `long long`.
  template <detail::level_tag Unit = Bottom, detail::level_tag Level = top>
  ECHELON_DEVICE_QUERY auto stride(detail::mixed_extents<2> extents, Unit = {}, Level = {}) const {
    return stride<Unit, Level>(extents.values);
  }

  /// The same for three.
  template <detail::level_tag Unit = Bottom, detail::level_tag Level = top>
  ECHELON_DEVICE_QUERY auto stride(detail::mixed_extents<3> extents, Unit = {}, Level = {}) const {
    return stride<Unit, Level>(extents.values);
  }

  /// Waits for every thread of the caller's sub-group, block, cluster or grid. Each then sees what
  /// the others wrote before. The grid needs a cooperative launch.
  ///
  /// Groups of warps of any sizes may wait at once. The block's 15 other named barriers go to
  /// `warps<4>`, `warps<8>` and `warps<16>`, and then to the sizes from 2 up while they last. That
  /// is all sizes in up to 256 threads, 2 and 3 in up to 384, and 2 in up to 512. Any other group
  /// waits through shared memory. They count from 1, so keep a `bar.sync` of your own apart from
  /// them by `sync(block)`. On Hopper, a kernel with more than two groups or a run-time block is
  /// charged for all 16, so at most four of its blocks share a multiprocessor. On sm_120 it is
  /// charged only up to the last that it uses.
  ///
  /// The grid waits for as long as the other blocks take. In a launch that is not cooperative, it
  /// stops the kernel with a message, in any build. Once a stream has had a cooperative launch, the
  /// driver no longer lets a kernel tell the two apart. There a grid that fits the GPU works, one
  /// with more threads or blocks than it holds is stopped, and any other hangs as in plain CUDA.
  template <detail::level_tag Level>
  ECHELON_DEVICE void sync(Level = {}) const {
    using meeting = detail::meeting<base, Level>;
#if ECHELON_DEVICE_CHECKS
    detail::lanes_agree<meeting::height>(meeting::checked(this), 0);
#endif
    detail::meet<meeting::height>(meeting::checked(this));
  }

  /// A copy of one level, in the type it was given in. A reference, if it cannot be copied.
  template <detail::level_tag Level>
  [[nodiscard]] ECHELON_HOST_DEVICE constexpr decltype(auto) level(Level = {}) const {
    static_assert(traits::template has<Level>, "echelon: the hierarchy lacks this level");
    using dims = detail::cover_traits<detail::stored_type<Level, base>>;
    static_assert(!dims::lacks_block, "echelon: cover needs a block; join it with block_dims");
    if (!__builtin_is_constant_evaluated()) detail::prevent_folding();
    if constexpr (cuda::std::is_copy_constructible_v<typename dims::settled>)
      return typename dims::settled(detail::stored<Level>(*this));
    else
      return detail::stored<Level>(*this);
  }

  /// The levels above `Unit`, up to `Level`, as a hierarchy that counts `Unit`.
  template <detail::level_tag Unit, detail::level_tag Level = top>
  [[nodiscard]] ECHELON_HOST_DEVICE constexpr auto fragment(Unit = {}, Level = {}) const {
    using s = span<Unit, Level>;
    static_assert(
        s::low != s::high && !detail::is_sub_group<s::low> && !detail::is_sub_group<s::high>,
        "echelon: a fragment holds at least one stored level, and is not cut at warps or lanes");
    return select<Unit>(
        typename detail::sorted_tags<s::low, s::high, typename Levels::level_type...>::type{});
  }

  /// Whether each level has the same extents in both.
  ECHELON_HOST_DEVICE friend constexpr bool operator==(const hierarchy_dimensions& left,
                                                       const hierarchy_dimensions& right) {
    return ((detail::stored<typename Levels::level_type>(left) ==
             detail::stored<typename Levels::level_type>(right)) &&
            ...);
  }

 private:
  template <class Unit, class... Tags>
  ECHELON_HOST_DEVICE constexpr auto select(detail::tag_list<Tags...>) const {
    return hierarchy_dimensions<
        Unit, typename detail::cover_traits<detail::stored_type<Tags, base>>::settled...>(
        level<Tags>()...);
  }
};

#undef ECHELON_CHECKED

namespace ECHELON_DETAIL {

template <class H>
struct hierarchy_traits {};

template <class Unit, class... Dims>
struct hierarchy_traits<hierarchy_dimensions<Unit, Dims...>> : shape_traits<shape<Unit, Dims...>> {
  using shape_type = shape<Unit, Dims...>;
  /// The same hierarchy, as `grid_dims` would have given it in place of `cover`.
  using settled = hierarchy_dimensions<Unit, typename cover_traits<Dims>::settled...>;
  /// What gets an element, if the top level is a cover.
  using cover_unit = typename first_of<tag_list<typename cover_traits<Dims>::unit...>>::type;
  static constexpr bool is_resident = (cover_traits<Dims>::is_resident || ...);
};

template <class T>
concept hierarchy_value = requires { typename hierarchy_traits<T>::shape_type; };

}  // namespace ECHELON_DETAIL

/// Any `hierarchy_dimensions`, as in `void operator()(any_hierarchy auto h)`.
template <class T>
concept any_hierarchy = detail::hierarchy_value<cuda::std::remove_cvref_t<T>>;

/// Whether the hierarchy type `H` stores `Level`.
template <class Level, class H>
inline constexpr bool has_level =
    detail::hierarchy_traits<cuda::std::remove_cvref_t<H>>::template has<Level>;

/// Whether the hierarchy type `H` stores `Level` or counts in it.
template <class Level, class H>
inline constexpr bool has_level_or_unit =
    detail::hierarchy_traits<cuda::std::remove_cvref_t<H>>::template knows<Level>;

}  // namespace echelon
