#pragma once

#include <echelon/collectives/scan.hpp>
#include <echelon/collectives/subtotal.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

template <class Each>
struct prefixes {
  Each before;
  Each through;
};

/// Turns the subtotal of each run into that of all before it in `Level`, from `first` on, and gives
/// the total. That level is at most a warp, unless there is one run.
template <class Level, class H, class Subtotal, size_t Runs, class Combine>
__device__ __forceinline__ Subtotal scan_each_run(const H& h, Subtotal (&runs)[Runs],
                                                  Subtotal first, Combine& combine) {
#pragma unroll
  for (Subtotal& run : runs) {
    const auto step = echelon::scan(h, Level{}, run, first, combine.operation());
    run = step.before;
    first = step.total;
  }
  return first;
}

/// The same for the level of any tile.
template <class Tiling, class Subtotal, size_t Runs, class Combine>
__device__ __forceinline__ Subtotal scan_runs(const level_tile<Tiling>& t, Subtotal (&runs)[Runs],
                                              Subtotal first, Combine& combine) {
  const auto& h = tile_access::hierarchy(t);
  const auto& part = tile_access::part(t);
  using level = typename Tiling::level;
  if constexpr (Runs == 1 || Tiling::height <= warp_height) {
    return detail::scan_each_run<level>(h, runs, first, combine);
  } else {
    const Subtotal own = detail::scan_each_run<warp_level>(h, runs, combine.none(), combine);
    // The last lane speaks for its warp, so every lane gets what precedes the warp.
    const auto warps = echelon::scan(h, level{}, part.lane == part.lanes - 1 ? own : combine.none(),
                                     first, combine.operation());
#pragma unroll
    for (Subtotal& run : runs) run = combine(warps.before, run);
    return warps.total;
  }
}

/// The subtotal of each of the caller's runs.
template <class Part, class Values, class Subtotal, size_t Runs, class Combine>
__device__ __forceinline__ void sum_runs(const Part& part, const Values& given,
                                         Subtotal (&runs)[Runs], Combine& combine) {
#pragma unroll
  for (u32 r = 0; r < Runs; ++r)
    runs[r] = detail::subtotal_of<Part::width>(part, given, r * Part::width, combine);
}

/// The results of a scan for the caller's places, from what precedes each of its `runs`.
template <class Result, class Tiling, class Values, class Subtotal, size_t Runs, class Combine>
__device__ __forceinline__ auto scan_places(const level_tile<Tiling>& t, const Values& given,
                                            const Subtotal (&runs)[Runs], Combine& combine) {
  using part_type = typename Tiling::part_type;
  Subtotal through[part_type::places]{};
  const auto before = [&](u32 j) ECHELON_STEP {
    return j % part_type::width == 0 ? runs[j / part_type::width] : through[j - 1];
  };
#pragma unroll
  for (u32 j = 0; j < part_type::places; ++j) {
    through[j] = before(j);
    // What a number past the end adds reaches no valid place.
    if (has_neutral<Result, cuda::std::remove_cvref_t<decltype(combine.op)>> ||
        tile_access::part(t).has(j))
      through[j] = combine(through[j], combine.at(given, j));
  }

  constexpr int places = int{part_type::places};
  using shape = typename Tiling::shape;
  const cast_to<Result> back;
  const auto exclusive = [&](u32 j) ECHELON_STEP { return back(combine.value_of(before(j))); };
  const auto inclusive = [&](u32 j) ECHELON_STEP { return back(combine.value_of(through[j])); };
  return prefixes<shaped_values<Result, places, shape>>{detail::generate<places, shape>(exclusive),
                                                        detail::generate<places, shape>(inclusive)};
}

}  // namespace ECHELON_DETAIL

/// A scan of the valid places of the tile's level, from `first` on and in the order of the range.
/// `before` and `through` are `values`. `first` and the types are as for the `scan` of a level.
template <class Tiling, detail::any_values Values, class First = typename Values::value_type,
          class Op = plus, class Result = detail::scan_type<typename Values::value_type, First>>
ECHELON_DEVICE_QUERY __forceinline__ auto scan(const level_tile<Tiling>& t, const Values& given,
                                               First first, Op op = {},
                                               detail::source_line site = {}) {
  Tiling::template check<Values>();
  ECHELON_ROLL_CALL(detail::tile_access::hierarchy(t), typename Tiling::level{});
  detail::subtotals<Result, Op> combine{op};
  decltype(combine.none()) runs[Tiling::part_type::runs];
  detail::sum_runs(detail::tile_access::part(t), given, runs, combine);
  const auto total =
      detail::scan_runs(t, runs, combine.of(detail::first_value<Result>(first)), combine);
  const auto each = detail::scan_places<Result>(t, given, runs, combine);
  return scan_result<decltype(each.before), Result>{each.before, each.through,
                                                    combine.value_of(total)};
}

/// The same from `{}`, which is the identity of a ready-made operation.
template <class Tiling, detail::any_values Values, class Op = plus>
ECHELON_DEVICE_QUERY __forceinline__ auto scan(const level_tile<Tiling>& t, const Values& given,
                                               detail::no_first = {}, Op op = {},
                                               detail::source_line site = {}) {
  return echelon::scan(t, given, detail::identity<typename Values::value_type, Op>(), op, site);
}

}  // namespace echelon
