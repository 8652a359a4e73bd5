#pragma once

// Values as the 32-bit words in which they are loaded, stored and shuffled.

#include <echelon/hierarchy/arithmetic.hpp>

#ifndef __CUDACC_RTC__
#include <string.h>  // NOLINT(modernize-deprecated-headers): device code has only the global memcpy
#endif

namespace echelon::ECHELON_DETAIL {

/// As aligned as its size allows, so that shared memory is read in vectors.
template <size_t Count>
struct alignas(Count % 4 == 0   ? 16
               : Count % 2 == 0 ? 8
                                : 4) words {
  u32 at[Count];
};

template <class T>
using words_of = words<(sizeof(T) + 3) / 4>;

template <class T>
using small_bits = cuda::std::conditional_t<sizeof(T) == 1, unsigned char, unsigned short>;

/// The bytes of `from` as a `To`, which may be larger or smaller by its padding.
template <class To, class From>
ECHELON_INLINE To recast(const From& from) {
  if constexpr (cuda::std::is_same_v<To, From>) {
    return from;
  } else if constexpr (cuda::std::is_same_v<To, u32> && sizeof(From) <= 2) {
    // With no memory between, NVIDIA's optimiser can tell that these two undo each other.
    return __builtin_bit_cast(small_bits<From>, from);
  } else if constexpr (cuda::std::is_same_v<From, u32> && sizeof(To) <= 2) {
    return __builtin_bit_cast(To, static_cast<small_bits<To>>(from));
  } else {
    union unmade {
      words_of<To> zeros;
      To value;
    } made{{}};
    memcpy(static_cast<void*>(&made), static_cast<const void*>(__builtin_addressof(from)),
           sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return static_cast<To&&>(made.value);
  }
}

/// The largest power of two that divides `Bytes`, up to `Most`.
template <size_t Bytes, u32 Most>
inline constexpr u32 divisor_of = Bytes % Most == 0 ? Most : u32{Bytes & (0 - Bytes)};

/// Copies `Bytes` bytes into words that are zero there. Both offsets are multiples of `Bytes`, or
/// of 4. It shifts, since after a `memcpy` the compilers would load and keep each byte by itself.
template <size_t Bytes, size_t To, size_t From>
ECHELON_INLINE void splice(words<To>& to, u32 to_offset, const words<From>& from, u32 from_offset) {
  constexpr u32 step = divisor_of<Bytes, 4>;
  ECHELON_UNROLL
  for (u32 done = 0; done < Bytes; done += step) {
    const u32 source = from_offset + done;
    const u32 target = to_offset + done;
    const u32 piece = from.at[source / 4] >> source % 4 * 8 & ~u32{0} >> (32 - 8 * step);
    to.at[target / 4] |= piece << target % 4 * 8;
  }
}

/// Keeps the optimiser from knowing where `value` came from. It costs no instruction.
template <class T>
ECHELON_INLINE void conceal([[maybe_unused]] T& value) {
#ifdef __CUDA_ARCH__
  // NOLINTNEXTLINE(bugprone-branch-clone): it does not read the constraints
  if constexpr (sizeof(T) == sizeof(u32))
    asm("" : "+r"(value));
  else
    asm("" : "+l"(value));
#endif
}

/// The same, and it seems to come from `source` too.
ECHELON_INLINE void conceal([[maybe_unused]] u32& value, [[maybe_unused]] int source) {
#ifdef __CUDA_ARCH__
  asm("" : "+r"(value) : "r"(source));
#endif
}

/// By value, since a choice between two elements would be one between their addresses.
ECHELON_INLINE constexpr u32 chosen(bool condition, u32 one, u32 other) {
  return condition ? one : other;
}

/// The word that starts `offset % 4` bytes into two.
ECHELON_INLINE u32 funnel(u32 low, u32 high, u32 offset) {
#ifdef __CUDA_ARCH__
  // NVIDIA's function for this is volatile, which would cost the kernel its read-only loads.
  asm("shf.r.wrap.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(8 * offset));
  return low;
#else
  return static_cast<u32>((u64{high} << 32 | low) >> offset % 4 * 8);
#endif
}

/// `Count` words from `offset` bytes into `from`, where `offset` is below `Unit`. The words are
/// chosen by selects, since an index that is no constant would put them in local memory.
template <size_t Count, u32 Unit>
ECHELON_INLINE words<Count> window(const words<Count + Unit / 4>& from, u32 offset) {
  // Halving by recursion gives each loop a constant end, without which nvcc may not unroll it.
  constexpr u32 skip = Unit / 8;
  words<Count + skip> seen;
  ECHELON_UNROLL
  for (u32 at = 0; at < Count + skip; ++at) {
    if constexpr (skip > 0)
      seen.at[at] = detail::chosen((offset & 4 * skip) != 0, from.at[at + skip], from.at[at]);
    else
      seen.at[at] = detail::funnel(from.at[at], from.at[at + 1], offset);
  }
  if constexpr (skip > 0)
    return detail::window<Count, Unit / 2>(seen, offset);
  else
    return seen;
}

}  // namespace echelon::ECHELON_DETAIL
