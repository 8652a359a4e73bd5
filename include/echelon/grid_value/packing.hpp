#pragma once

// How a warp writes the places that it keeps, packed and in order.

#include <echelon/collectives.hpp>

namespace echelon::ECHELON_DETAIL {

template <class T, u32 Count>
struct gathered {
  alignas(T) unsigned char bytes[Count * sizeof(T)];
};

/// `runs` has how many places the block keeps ahead of each of the caller's runs. Lanes that write
/// their own places would send each sector to the L2 cache several times, so a warp gathers a run
/// in shared memory first, if there is room.
template <class Tiling, class T, class Values, class Flags, size_t Runs>
__device__ __forceinline__ void write_kept(const level_tile<Tiling>& t, T* out, const Values& given,
                                           const Flags& keep, const u32 (&runs)[Runs]) {
  using part_type = typename Tiling::part_type;
  using run = run_of<T, part_type::width>;
  constexpr u32 width = part_type::width;
  const part_type& part = tile_access::part(t);
  const auto warp = gathering<typename Tiling::hierarchy, warp_level>::team_of(tile_access::hierarchy(t));
  constexpr bool gathers = width > 1 && decltype(warp)::block::most_threads * run::bytes <= 32768;
  const loaded<T, part_type> all = detail::packed<T, part_type>(given);

  const auto scatter = [&](u32 r, T* to) ECHELON_STEP {
    u32 count = 0;
#pragma unroll
    for (u32 at = 0; at < width; ++at) {
      if (detail::place(keep, r * width + at))
        detail::write_units<sizeof(T), run::least>(to + count++, all.runs[r], at * u32{sizeof(T)});
    }
    return count;
  };
#pragma unroll
  for (u32 r = 0; r < Runs; ++r) {
    if constexpr (gathers) {
      T* const room = reinterpret_cast<T*>(
          warp.template scratch<gathered<T, threads_per_warp * width>>().bytes);
      const u32 first = detail::from_lane(warp, runs[r], 0);
      const u32 end = runs[r] - first + scatter(r, room + (runs[r] - first));
      const u32 count = detail::from_lane(warp, end, part.lanes - 1);
      __syncwarp();
#pragma unroll
      for (u32 k = 0; k < width; ++k) {
        if (const u32 at = k * part.lanes + part.lane; at < count) {
          detail::write_units<sizeof(T), run::least>(
              out + first + at, detail::read_units<sizeof(T), run::least>(room + at));
        }
      }
      __syncwarp();
    } else {
      scatter(r, out + runs[r]);
    }
  }
}

}  // namespace echelon::ECHELON_DETAIL
