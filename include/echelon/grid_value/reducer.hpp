#pragma once

// How a launch writes a grid value.

#include <echelon/grid_value/memory.hpp>

#ifdef __CUDACC__
#include <echelon/grid_value/block_totals.hpp>
#include <echelon/grid_value/look_back.hpp>
#include <echelon/grid_value/packing.hpp>
#include <echelon/grid_value/run_prefixes.hpp>
#endif

namespace echelon {

/// What a kernel takes for a `grid_value<T, Op>`. A launch uses it in one of four ways, in which
/// every thread of the grid makes the call, and the total replaces the value's last one.
///
/// A kernel that makes no call leaves the value as it was. A second `add`, or a scan's loop that
/// ends early, stops the kernel with a message in any build. A floating-point total has the same
/// bits in every run of one shape, for every reader.
template <class T, class Op = plus>
class grid_reducer {
  using W = detail::working<T, Op>;
  using u32 = detail::u32;
  using u64 = detail::u64;

 public:
  using echelon_link = void;

#ifdef __CUDACC__
  /// Combines the values of all threads, in the order of their ranks. Each calls once, and none
  /// waits for another block.
  template <detail::hierarchy_value H, class V = T>
  __device__ __forceinline__ void add(const H& h, const V& value,
                                      detail::source_line site = {}) const {
    ECHELON_ROLL_CALL(h, block_level{});
    const auto totals = begin_reduce(h, 0, added);
    if (detail::reader_combines<W, Op> && totals.blocks <= detail::most_totals)
      totals.leave_for_reader(wide(value));
    else
      totals.finish_last(wide(value), [](const W&) {});
  }

  /// The same, and one thread of this launch calls `then(total)`. It sees what all threads wrote
  /// before their calls.
  template <detail::hierarchy_value H, class Then, class V = T>
  __device__ __forceinline__ void add(const H& h, const V& value, Then then,
                                      detail::source_line site = {}) const {
    ECHELON_ROLL_CALL(h, block_level{});
    begin_reduce(h, 0, added).finish_last(wide(value), [&](const W& total) ECHELON_STEP {
      then(detail::cast_to<T>{}(total));
    });
  }

  /// The same total, for every thread and at once. It is also a barrier of the grid, and may be
  /// called again. It stops the kernel with a message unless the launch is cooperative.
  template <detail::hierarchy_value H, class V = T>
  [[nodiscard]] __device__ __forceinline__ T reduce(const H& h, const V& value,
                                                    detail::source_line site = {}) const {
    ECHELON_ROLL_CALL(h, block_level{});
    if (link_.use != detail::grid_use::cooperates)
      stop("echelon: a grid_value's reduce needs a cooperative launch; set {.cooperative = true}");
    return detail::cast_to<T>{}(
        begin_reduce(h, used_ == reduced ? reduced : 0, reduced).finish_together(wide(value)));
  }

  /// In each turn of a loop over the grid's `tiles`: `.before` and `.through` of the caller's
  /// places, as `values` of `T`, over the whole range and from `first` on. The value becomes the
  /// range's total, without `first`.
  ///
  /// With more turns than one, a block takes whichever tile is next when it is free, since others
  /// may be waiting to start. A cooperative launch keeps the loop's usual order. One loop may use
  /// several values. A scan takes up to 8 KiB of static shared memory. It and `store_if` compile
  /// with clusters only along x.
  template <class Tiling, detail::any_values Values, class First = T>
  ECHELON_DEVICE_QUERY __forceinline__ auto scan(const level_tile<Tiling>& t, const Values& given,
                                                 const First& first,
                                                 detail::source_line site = {}) const {
    using given_type = typename Values::value_type;
    static_assert(cuda::std::is_same_v<given_type, T> || detail::widens<given_type, T> ||
                      (detail::is_indexed<T> && cuda::std::is_convertible_v<given_type, T>),
                  "echelon: a scan over the grid takes values of the grid_value's type, or of a "
                  "number that it holds; convert them with map");
    Tiling::template check<Values>();
    ECHELON_ROLL_CALL(detail::tile_access::hierarchy(t), block_level{});
    auto earlier = begin_scan(t);
    detail::subtotals<W, Op> combine{operation()};
    decltype(combine.none()) runs[Tiling::part_type::runs];
    detail::sum_runs(detail::tile_access::part(t), given, runs, combine);
    detail::run_prefixes<typename Tiling::hierarchy, decltype(combine.none()),
                         Tiling::part_type::runs>
        in_warp;
    const auto own = in_warp.scan(detail::tile_access::hierarchy(t), runs, combine);
    const auto before =
        combine(combine.of(wide(detail::first_value<T>(first))), earlier.before(own));
    in_warp.finish(runs, before, combine);
    return detail::scan_places<T>(t, given, runs, combine);
  }

  /// The same from `{}`, which is the identity of a ready-made operation.
  template <class Tiling, detail::any_values Values>
  ECHELON_DEVICE_QUERY __forceinline__ auto scan(const level_tile<Tiling>& t, const Values& given,
                                                 detail::no_first = {},
                                                 detail::source_line site = {}) const {
    return scan(t, given, detail::identity<T, Op>(), site);
  }

  /// In each turn of such a loop: writes the valid places whose flag in `keep` is set to `out`,
  /// packed, in the order of the range, and converted as by `store`. The value becomes their
  /// number. It stops the kernel with a message if `T` cannot hold that.
  ///
  /// The value is a sum of an integer of 32 or 64 bits. `out` does not overlap what the launch
  /// reads. All calls for one tile share 16 bytes of static shared memory for each thread and run,
  /// and 32 KiB at most. A run-time block counts as 1,024 threads.
  template <class Tiling, class Out, detail::any_values Values, detail::any_values Flags>
  __device__ __forceinline__ void store_if(const level_tile<Tiling>& t, Out* out,
                                           const Values& given, const Flags& keep,
                                           detail::source_line site = {}) const {
    static_assert(cuda::std::is_integral_v<T> && detail::is_number<T> && detail::is_sum<T, Op>,
                  "echelon: store_if counts, so it needs the grid_value of a sum of int or of "
                  "another integer of 32 or 64 bits");
    static_assert(!cuda::std::is_const_v<Out>,
                  "echelon: a tile cannot store through a pointer to const");
    Tiling::template check<Values>();
    Tiling::template check<Flags>();
    ECHELON_ROLL_CALL(detail::tile_access::hierarchy(t), block_level{});
    auto earlier = begin_scan(t);
    const detail::packing<Tiling, Out> kept(t, given, keep);
    const u32 own = kept.count();
    const auto before = static_cast<u64>(earlier.before(static_cast<T>(own)));
    if (sizeof(T) == sizeof(u32) &&
        (before > detail::largest<T> || own > detail::largest<T> - before))
      stop("echelon: store_if keeps more elements than its grid_value's type can count");
    kept.write(out + before);
  }
#endif

 private:
  friend detail::grid_access;

  // What `used_` is after these calls. After a scan it is the number of its stretch, and 1.
  static constexpr u64 added = detail::largest<u64>;
  static constexpr u64 reduced = added - 1;

  grid_reducer(detail::link_source* source, const Op& op)
      : link_{.start = detail::link(source), .use = detail::grid_use::writes} {
    if constexpr (!cuda::std::is_empty_v<Op>) memcpy(op_, &op, sizeof op);
  }

#ifdef __CUDACC__
  template <class V>
  __device__ __forceinline__ static W wide(const V& value) {
    static_assert(
        !cuda::std::is_integral_v<T> || !detail::is_any_number<V> ||
            (cuda::std::is_integral_v<V> && (sizeof(V) <= sizeof(T) || sizeof(V) <= sizeof(int))),
        "echelon: the grid_value's integer does not hold this number; give it a wider "
        "type, or cast the number");
    if constexpr (cuda::std::is_same_v<V, W> ||
                  (detail::is_any_number<V> && detail::is_any_number<T>))
      return static_cast<W>(detail::widen(value));
    else
      return detail::cast_to<W>{}(T(value));
  }

  __device__ __forceinline__ Op operation() const { return detail::recast<Op>(op_); }

  __device__ __forceinline__ static void stop([[maybe_unused]] const char* message) {
#ifdef __CUDA_ARCH__
    ECHELON_STOP(message);
#endif
    __builtin_unreachable();
  }

  /// Its memory, for a call that may follow a use of up to `most`.
  __device__ __forceinline__ auto* begin(u64 most, u64 use) const {
    if (used_ > most) {
      stop(
          "echelon: a launch uses a grid_value for one add, one loop's scan or store_if, or for "
          "reduces. Give each of them a value of its own");
    }
    used_ = use;
    return detail::in_global<detail::grid_memory<detail::word_count<W>>>(link_.memory);
  }

  template <class H>
  __device__ __forceinline__ detail::block_totals<H, W, Op> begin_reduce(const H& h, u64 most,
                                                                         u64 use) const {
    return {h, operation(), begin(most, use),
            detail::in_global<detail::words_of<W>>(link_.partials)};
  }

  template <class Tiling, class H = typename Tiling::hierarchy>
  __device__ __forceinline__ detail::look_back<H, W, Op> begin_scan(
      const level_tile<Tiling>& t) const {
    static_assert(Tiling::is_grid_turn,
                  "echelon: a grid_value scans the tiles of a loop over tiles(h, grid, n)");
    using cluster = detail::static_extents<typename detail::hierarchy_traits<H>::shape_type,
                                           detail::block_height, detail::cluster_height>;
    static_assert(!has_level<cluster_level, H> || (cluster::y == 1 && cluster::z == 1),
                  "echelon: a scan over the grid needs its blocks to start in order, so its "
                  "clusters lie along x");
    const H& h = detail::tile_access::hierarchy(t);
    detail::grid_turn& turn = *detail::tile_access::turn(t);
    detail::grid_turn::require(turn.ahead == 0 || turn.was_scanned);
    turn.is_scanned = true;
    const u64 stretch = turn.ahead + h.rank(block_level{}, grid_level{});
    return {h,
            operation(),
            begin(stretch, stretch + 1),
            turn,
            Tiling::part_type::places,
            link_.use == detail::grid_use::cooperates};
  }
#endif

  detail::grid_link link_;
  mutable u64 used_ = 0;
  u64 op_[(sizeof(Op) + 7) / 8]{};
};

}  // namespace echelon
