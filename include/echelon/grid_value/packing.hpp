#pragma once

// How a warp writes the places that it keeps, packed and in order.

#include <echelon/collectives.hpp>

namespace echelon::ECHELON_DETAIL {

template <size_t Bytes>
struct gathered {
  alignas(16) unsigned char bytes[Bytes];
};

/// Lanes that wrote their own places would send each sector to the L2 cache several times. So a
/// warp gathers them in shared memory, as many runs at a time as there is room for.
template <class Tiling, class T>
class packing {
  using part_type = typename Tiling::part_type;
  using run = run_of<T, part_type::width>;
  using warp_team = decltype(gathering<typename Tiling::hierarchy, warp_level>::team_of(
      cuda::std::declval<typename Tiling::hierarchy>()));
  static constexpr u32 width = part_type::width;
  static constexpr u32 runs = part_type::runs;

  // A thread's room does not depend on `T`, so that all calls of a kernel with one tile share it.
  static constexpr u32 wanted = runs * (width == 1 ? 8 : 16);
  static constexpr u32 most =
      1024 / detail::groups_for<threads_per_warp>(u32{warp_team::block::most_threads});
  static constexpr u32 room = wanted < most ? wanted : most;
  static constexpr u32 batch = room / run::bytes < runs ? room / run::bytes : runs;

  // The counts of several runs share a word, and so one scan.
  static constexpr u32 field_bits = width * threads_per_warp < 256 ? 8 : 16;
  static constexpr u32 fields = 32 / field_bits;

 public:
  /// It gathers the first runs at once, which frees their registers.
  template <class Values, class Flags>
  __device__ __forceinline__ packing(const level_tile<Tiling>& t, const Values& given,
                                     const Flags& keep)
      : warp_(
            gathering<typename Tiling::hierarchy, warp_level>::team_of(tile_access::hierarchy(t))),
        given_(detail::packed<T, part_type>(given)) {
    const part_type& part = tile_access::part(t);
#pragma unroll
    for (u32 j = 0; j < part_type::places; ++j) {
      if (static_cast<bool>(detail::place(keep, j))) flags_[j / 32] |= u32{1} << j % 32;
    }
#pragma unroll
    for (u32 j = 0; j < part_type::places; j += 32) flags_[j / 32] &= part.bits_from(j);

#pragma unroll
    for (u32 first = 0; first < runs; first += fields) {
      u32 own = 0;
#pragma unroll
      for (u32 r = first; r < first + fields && r < runs; ++r)
        own += count_in(r) << (r - first) * field_bits;
      const u32 through = echelon::inclusive_scan(tile_access::hierarchy(t), warp_level{}, own);
      const u32 all = detail::from_lane(warp_, through, part.lanes - 1);
#pragma unroll
      for (u32 r = first; r < first + fields && r < runs; ++r) {
        starts_[r] = bounds_[r] + field(through - own, r - first);
        bounds_[r + 1] = bounds_[r] + field(all, r - first);
      }
    }
    if constexpr (batch > 0) gather(0);
  }

  /// The number of places that the warp keeps.
  [[nodiscard]] __device__ __forceinline__ u32 count() const { return bounds_[runs]; }

  __device__ __forceinline__ void write(T* out) const {
    if constexpr (batch == 0) {
      scatter(0, runs, out);
    } else {
#pragma unroll
      for (u32 first = 0; first < runs; first += batch) {
        if (first > 0) gather(first);
        __syncwarp();
        copy(out + bounds_[first], bounds_[end_of(first)] - bounds_[first]);
      }
    }
  }

 private:
  __device__ __forceinline__ static u32 field(u32 word, u32 at) {
    return word >> at * field_bits & (u32{1} << field_bits) - 1;
  }

  __device__ __forceinline__ static u32 end_of(u32 first) {
    return first + batch < runs ? first + batch : runs;
  }

  __device__ __forceinline__ u32 count_in(u32 r) const {
    u32 count = 0;
#pragma unroll
    for (u32 word = r * width / 32; word * 32 < (r + 1) * width; ++word) {
      const u32 low = r * width > word * 32 ? r * width - word * 32 : 0;
      const u32 high = (r + 1) * width < word * 32 + 32 ? (r + 1) * width - word * 32 : 32;
      count += static_cast<u32>(__popc(flags_[word] & ~u32{0} >> (32 - (high - low)) << low));
    }
    return count;
  }

  __device__ __forceinline__ T* shared() const {
    return reinterpret_cast<T*>(
        warp_.template scratch<gathered<size_t{room} * threads_per_warp>>().bytes);
  }

  /// Writes the caller's kept places of some runs. `to` is for the warp's first of those.
  __device__ __forceinline__ void scatter(u32 first, u32 end, T* to) const {
#pragma unroll
    for (u32 r = first; r < end; ++r) {
      T* next = to + (starts_[r] - bounds_[first]);
#pragma unroll
      for (u32 at = 0; at < width; ++at) {
        const u32 j = r * width + at;
        if ((flags_[j / 32] >> j % 32 & 1) != 0)
          detail::write_units<sizeof(T), run::least>(next++, given_.runs[r], at * u32{sizeof(T)});
      }
    }
  }

  __device__ __forceinline__ void gather(u32 first) const {
    __syncwarp();
    scatter(first, end_of(first), shared());
  }

  __device__ __forceinline__ void copy(T* to, u32 count) const {
    constexpr u32 round = sizeof(T) > 8 ? 2 : 4;
    const u32 lanes = warp_.size();
    const T* from = shared() + warp_.rank();
    to += warp_.rank();
#pragma unroll 1
    for (int left = static_cast<int>(count - warp_.rank()); left > 0;
         left -= static_cast<int>(round * lanes), from += round * lanes, to += round * lanes) {
      words_of<T> got[round]{};
#pragma unroll
      for (u32 k = 0; k < round; ++k) {
        if (static_cast<int>(k * lanes) < left)
          got[k] = detail::read_units<sizeof(T), run::least>(from + k * lanes);
      }
#pragma unroll
      for (u32 k = 0; k < round; ++k) {
        if (static_cast<int>(k * lanes) < left)
          detail::write_units<sizeof(T), run::least>(to + k * lanes, got[k]);
      }
    }
  }

  warp_team warp_;
  loaded<T, part_type> given_;
  u32 flags_[(part_type::places + 31) / 32]{};
  /// How many places the warp keeps ahead of each of the caller's runs, and of each of its own.
  u32 starts_[runs]{};
  u32 bounds_[runs + 1]{};
};

}  // namespace echelon::ECHELON_DETAIL
