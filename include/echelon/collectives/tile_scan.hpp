#pragma once

#include <echelon/collectives/scan.hpp>
#include <echelon/collectives/subtotal.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// Turns the subtotal of each run into that of all before it, from `first` on. Gives the total.
template <class Tiling, class Subtotal, size_t Runs, class Combine>
__device__ __forceinline__ Subtotal scan_runs(const level_tile<Tiling>& t, bool is_last_lane,
                                              Subtotal (&runs)[Runs], Subtotal first,
                                              Combine& combine) {
  const auto& h = tile_access::hierarchy(t);
  constexpr bool in_one_step = Runs == 1 || Tiling::height <= warp_height;
  using step_level = cuda::std::conditional_t<in_one_step, typename Tiling::level, warp_level>;
  Subtotal total = in_one_step ? first : combine.none();
#pragma unroll
  for (Subtotal& run : runs) {
    const auto step = echelon::scan(h, step_level{}, run, total, combine.operation());
    run = step.before;
    total = step.total;
  }
  if constexpr (!in_one_step) {
    // The last lane speaks for its warp, so every lane gets what precedes the warp.
    const auto warps =
        echelon::scan(h, typename Tiling::level{}, is_last_lane ? total : combine.none(), first,
                      combine.operation());
#pragma unroll
    for (Subtotal& run : runs) run = combine(warps.before, run);
    total = warps.total;
  }
  return total;
}

}  // namespace ECHELON_DETAIL

/// A scan of the valid places of the tile's level, from `first` on and in the order of the range.
/// `before` and `through` are `values`. `first` and the types are as for the `scan` of a level.
template <class Tiling, detail::any_values Values, class First = typename Values::value_type,
          class Op = plus, class Result = detail::scan_type<typename Values::value_type, First>>
ECHELON_DEVICE_QUERY __forceinline__ auto scan(const level_tile<Tiling>& t, const Values& given,
                                               First first, Op op = {},
                                               detail::source_line site = {}) {
  using detail::u32;
  using part_type = typename Tiling::part_type;
  constexpr u32 width = part_type::width;
  Tiling::template check<Values>();
  ECHELON_ROLL_CALL(detail::tile_access::hierarchy(t), typename Tiling::level{});
  const part_type& part = detail::tile_access::part(t);
  detail::subtotals<Result, Op> combine{op};
  using subtotal = decltype(combine.none());

  subtotal runs[part_type::runs];
#pragma unroll
  for (u32 r = 0; r < part_type::runs; ++r)
    runs[r] = detail::subtotal_of<width>(part, given, r * width, combine);
  const subtotal total = detail::scan_runs(t, part.lane == part.lanes - 1, runs,
                                           combine.of(detail::first_value<Result>(first)), combine);

  subtotal through[part_type::places]{};
  const auto before = [&](u32 j) ECHELON_STEP {
    return j % width == 0 ? runs[j / width] : through[j - 1];
  };
#pragma unroll
  for (u32 j = 0; j < part_type::places; ++j) {
    through[j] = before(j);
    if (part.has(j)) through[j] = combine(through[j], combine.at(given, j));
  }

  constexpr int places = int{part_type::places};
  using shape = typename Tiling::shape;
  return scan_result<detail::shaped_values<Result, places, shape>, Result>{
      detail::generate<places, shape>([&](u32 j)
                                          ECHELON_STEP { return combine.value_of(before(j)); }),
      detail::generate<places, shape>([&](u32 j)
                                          ECHELON_STEP { return combine.value_of(through[j]); }),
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
