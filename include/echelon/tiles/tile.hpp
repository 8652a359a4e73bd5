#pragma once

#include <echelon/hierarchy/hierarchy_dimensions.hpp>
#include <echelon/tiles/indexed.hpp>
#include <echelon/tiles/load.hpp>
#include <echelon/tiles/map.hpp>
#include <echelon/tiles/overflow.hpp>
#include <echelon/tiles/store.hpp>
#include <echelon/tiles/values.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// What follows from a tile's template arguments. `N` is the type of its length.
template <int Width, int Runs, class H, class Level, class N, bool Whole>
struct tiling {
  static_assert(Width >= 1 && Runs >= 1 && Width <= 1024 / (Runs < 1 ? 1 : Runs),
                "echelon: a tile's width and runs are at least 1, and their product at most 1024");
  static_assert(sizeof(N) <= sizeof(u64), "echelon: an extent has at most 64 bits");
  using hierarchy = H;
  using level = Level;
  using index = N;
  static constexpr int height =
      span<typename hierarchy_traits<H>::shape_type, thread_level, Level>::high;
  using shape = tile_shape<Width, Runs, height>;
  /// Up to a cluster, a tile has fewer than 2^25 places.
  using offset =
      cuda::std::conditional_t<Whole || sizeof(N) == sizeof(u32), stride_rank<height>, u64>;
  using part_type = part<u32{Width}, u32{Runs}, offset>;
  static constexpr bool is_grid_turn = !Whole && height == grid_height;

  template <class Values>
  ECHELON_INLINE static void check() {
    static_assert(fits_shape<Values, Width * Runs, shape>,
                  "echelon: the values come from a tile of another width, number of runs or level");
  }

  ECHELON_DEVICE static seat<offset> seat_of(const H& h) {
    const typename hierarchy_traits<H>::shape_type* levels = &h;
    detail::assert_running(levels);
    return detail::seat_in<offset, height>(levels, detail::read_position<H>());
  }
};

/// Where a block is in a loop over the grid's tiles. It holds one *stretch* of the range in each
/// turn, and a scan may hand it the next.
struct grid_turn {
  u64 length;
  /// How far its stretch is from its first one.
  u64 ahead = 0;
  /// The same for the next turn, or `none`. It is 0 unless a scan has set it.
  u64 handed = 0;
  bool is_scanned = false;
  bool was_scanned = false;  // in the turn before

  static constexpr u64 none = largest<u64>;

  /// A scan would else wait for ever for the stretch that is left out.
  ECHELON_DEVICE_INLINE static void require([[maybe_unused]] bool misses_no_turn) {
#ifdef __CUDA_ARCH__
    if (misses_no_turn) return;
    ECHELON_STOP(
        "echelon: a loop that scans over the grid does so in every turn, and runs to its end");
    __builtin_unreachable();
#endif
  }
};

/// Makes a tile, and lets the collectives see into one.
struct tile_access {
  template <class Tile, class... Args>
  ECHELON_DEVICE_INLINE static Tile make(const Args&... args) {
    return Tile(args...);
  }

  template <class Tile>
  ECHELON_DEVICE_INLINE static const auto& hierarchy(const Tile& t) {
    return t.h_;
  }

  template <class Tile>
  ECHELON_DEVICE_INLINE static const auto& part(const Tile& t) {
    return t.part_;
  }

  template <class Tile>
  ECHELON_DEVICE_INLINE static bool is_empty(const Tile& t) {
    return t.is_empty_;
  }

  template <class Tile>
  ECHELON_DEVICE_INLINE static auto& turn(Tile& t) {
    return t.turn_;
  }
};

}  // namespace ECHELON_DETAIL

/// A piece of a range that the threads of a level hold, as `tile` and `tiles` give it. Each thread
/// has `size()` places, and the same place stands for the same element in every array.
///
/// Its calls wait for no other thread, so they may stand under any condition. To read what another
/// thread has stored, call `sync` first. A range is in global or shared memory.
template <class Tiling>
class level_tile {
  using part = typename Tiling::part_type;
  using shape = typename Tiling::shape;

 public:
  /// The type of the range's length, and at least `int`.
  using index_type = typename Tiling::index;

  /// The number of the caller's places: the width times the runs.
  [[nodiscard]] ECHELON_INLINE static constexpr int size() { return int{part::places}; }

  /// Where the caller's place `j` is in the range. It grows with `j`.
  [[nodiscard]] ECHELON_DEVICE_INLINE index_type index(detail::integer auto j) const {
    const auto at = part_.first + part_.distance(static_cast<detail::u32>(j));
    return static_cast<index_type>(at);
  }

  /// Whether the caller's place `j` is inside the range.
  [[nodiscard]] ECHELON_DEVICE_INLINE bool valid(detail::integer auto j) const {
    return part_.has(static_cast<detail::u32>(j));
  }

  /// The `values` of `index(j)`.
  ECHELON_DEVICE_QUERY ECHELON_FORCED auto indices() const {
    return detail::generate<size(), shape>([&](detail::u32 j) ECHELON_STEP { return index(j); });
  }

  /// The `values` of `indexed{given[j], index(j)}`.
  template <detail::any_values Values>
  ECHELON_DEVICE_QUERY ECHELON_FORCED auto indexed(const Values& given) const {
    Tiling::template check<Values>();
    using result = echelon::indexed<typename Values::value_type, index_type>;
    return detail::generate<size(), shape>(
        [&](detail::u32 j) ECHELON_STEP { return result(detail::place(given, j), index(j)); });
  }

  /// The caller's `values` of the range that starts at `range`, with zeros past its end. It reads
  /// no byte outside the range, which may start at any address that suits a `T`.
  template <class T>
  [[nodiscard]] ECHELON_DEVICE_INLINE detail::shaped_values<T, size(), shape> load(
      const T* range) const {
    check_element<T>();
    return detail::unpacked<shape>(detail::read_part(part_, range));
  }

  /// Writes the caller's valid places, each converted as by `static_cast<T>`, to the range that
  /// starts at `range`. It writes no byte outside the range.
  template <class T, detail::any_values Values>
  ECHELON_DEVICE_INLINE void store(T* range, const Values& given) const {
    static_assert(!cuda::std::is_const_v<T>,
                  "echelon: a tile cannot store through a pointer to const");
    check_element<T>();
    Tiling::template check<Values>();
    if constexpr (!cuda::std::is_const_v<T>) {
      constexpr bool has_crew = detail::crew_height<Tiling::height> != detail::thread_height;
      detail::write_part<has_crew>(part_, first_lane_, range, detail::packed<T, part>(given));
    }
  }

  /// `first` and the caller's valid places, combined in order by `op(so_far, place)`. The result
  /// has the type of `first`, which a ready-made operation also works in.
  template <class T, detail::any_values Values, class Op = plus>
  [[nodiscard]] ECHELON_DEVICE_INLINE T fold(T first, const Values& given, Op op = {}) const {
    Tiling::template check<Values>();
    ECHELON_UNROLL
    for (detail::u32 j = 0; j < part::places; ++j) {
      if (part_.has(j))
        first = detail::folded(op, typename detail::parameters_for<Op, T, Values>::type{}, first,
                               given, j);
    }
    return first;
  }

 private:
  friend detail::tile_access;

  ECHELON_DEVICE_INLINE level_tile(const typename Tiling::hierarchy& h,
                                   const detail::seat<typename Tiling::offset>& seat,
                                   typename Tiling::offset first, typename Tiling::offset length)
      : h_(h),
        part_(detail::part_of<part::width, part::runs>(seat, first, length)),
        first_lane_(seat.first_lane),
        is_empty_(length == 0) {}

  template <class T>
  ECHELON_INLINE static void check_element() {
    static_assert(cuda::std::is_trivially_copyable_v<T> && !cuda::std::is_volatile_v<T>,
                  "echelon: a tile copies bytes, so its element must be trivially copyable, and "
                  "not volatile. For __half2 or __nv_bfloat162, make a tile of the halves");
  }

  typename Tiling::hierarchy h_;
  part part_;
  detail::u32 first_lane_;
  bool is_empty_;
  detail::grid_turn* turn_ = nullptr;
};

/// A tile in which the threads of `level` hold all of `[0, n)`, each in `Runs` runs of `Width`
/// neighbouring elements. They all give the same `n`, of which a negative one is 0. An `n` that
/// does not fit stops the kernel with a message, in any build.
template <int Width, int Runs = 1, detail::hierarchy_value H, detail::level_tag Level,
          detail::integer N,
          class Tiling = detail::tiling<Width, Runs, H, Level, decltype(+N{}), true>>
[[nodiscard]] ECHELON_DEVICE_INLINE level_tile<Tiling> tile(const H& h, Level, N n) {
  using offset = typename Tiling::offset;
  const auto seat = Tiling::seat_of(h);
  const auto length = detail::length_of<cuda::std::make_unsigned_t<typename Tiling::index>>(+n);
  offset zero = 0;  // all of the tile depends on it, so no use of that loses the test
#ifdef __CUDA_ARCH__
  const offset places = seat.threads * Tiling::part_type::places;
  if (length > places) zero = detail::stop_for_length(length, places);
#endif
  return detail::tile_access::make<level_tile<Tiling>>(
      h, seat, zero + detail::first_place<detail::u32{Width}, detail::u32{Runs}>(seat),
      static_cast<offset>(length));
}

}  // namespace echelon
