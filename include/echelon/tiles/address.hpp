#pragma once

// What a load or a store asks of an address, and its accesses of several elements at once.

#include <echelon/tiles/bits.hpp>

namespace echelon::ECHELON_DETAIL {

/// Whether the address has any of these bits.
template <u32 Bits>
ECHELON_INLINE bool has_bits(const void* address) {
#if ECHELON_CLANG_CUDA && defined(__CUDA_ARCH__)
  // Clang gives up read-only loads through a pointer that becomes a number, unless that number
  // comes from an instruction that it cannot see into, and is only compared.
  u32 bits = 0;
  asm("{ .reg .b32 low; cvt.u32.u64 low, %1; and.b32 %0, low, %2; }"
      : "=r"(bits)
      : "l"(address), "n"(Bits));
  return bits != 0;
#else
  return (reinterpret_cast<size_t>(address) & Bits) != 0;
#endif
}

/// The address modulo `Unit`. It is a multiple of `Known`.
template <u32 Unit, u32 Known>
ECHELON_INLINE u32 offset_in([[maybe_unused]] const void* address) {
  if constexpr (Known >= Unit)
    return 0;
  else
    return (detail::has_bits<Known>(address) ? Known : 0) |
           detail::offset_in<Unit, 2 * Known>(address);
}

ECHELON_INLINE bool is_global([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  return __isGlobal(address) != 0;
#else
  return true;
#endif
}

/// One access.
template <u32 Bytes>
struct access {
#if ECHELON_CLANG_CUDA
  // Clang would take a struct apart, and share its parts with the narrow accesses of another branch.
  typedef u32 type __attribute__((vector_size(Bytes), may_alias));  // NOLINT(modernize-use-using)
#else
  struct ECHELON_MAY_ALIAS alignas(Bytes) type {
    u32 at[Bytes / 4];
  };
#endif
};

template <>
struct access<2> {
  using type ECHELON_MAY_ALIAS = unsigned short;
};

template <>
struct access<1> {
  using type = unsigned char;
};

/// `Bytes` bytes, read `Unit` at a time from an address that is a multiple of that.
template <u32 Bytes, u32 Unit>
ECHELON_INLINE auto read_units(const void* from) {
  words<(Bytes + 3) / 4> got{};
  ECHELON_UNROLL
  for (u32 at = 0; at < Bytes / Unit; ++at) {
    const typename access<Unit>::type unit =
        static_cast<const typename access<Unit>::type*>(from)[at];
    detail::splice<Unit>(got, at * Unit, detail::recast<words<(Unit + 3) / 4>>(unit), 0);
  }
  return got;
}

/// Writes `Bytes` bytes of `from`, from `offset` on.
template <u32 Bytes, u32 Unit, size_t Count>
ECHELON_INLINE void write_units(void* to, const words<Count>& from, u32 offset = 0) {
  ECHELON_UNROLL
  for (u32 at = 0; at < Bytes / Unit; ++at) {
    words<(Unit + 3) / 4> unit{};
    detail::splice<Unit>(unit, 0, from, offset + at * Unit);
    static_cast<typename access<Unit>::type*>(to)[at] =
        detail::recast<typename access<Unit>::type>(unit);
  }
}

/// One run of elements as it travels.
template <class T, u32 Width>
struct run_of {
  static constexpr u32 bytes = Width * sizeof(T);
  static constexpr u32 unit = divisor_of<bytes, 16>;
  /// The access that every address of a `T` allows.
  static constexpr u32 least = alignof(T) < unit ? alignof(T) : unit;
  static constexpr size_t size = (bytes + 3) / 4;
  using type = words<size>;

  ECHELON_INLINE static T element(const type& run, u32 at) {
    words_of<T> one{};
    detail::splice<sizeof(T)>(one, 0, run, at * u32{sizeof(T)});
    return detail::recast<T>(one);
  }

  ECHELON_INLINE static void set(type& run, u32 at, const words_of<T>& one) {
    detail::splice<sizeof(T)>(run, at * u32{sizeof(T)}, one, 0);
  }
};

/// Of the places that a thread has left, those that whole accesses may reach: all, or none if the
/// range is not aligned or ends inside a run of the crew.
struct whole_accesses {
  bool suffice;
  int left;
};

template <class T, class Part>
ECHELON_INLINE whole_accesses whole_accesses_to(const Part& part, const T* range) {
  using run = run_of<T, Part::width>;
  const bool is_aligned = !detail::has_bits<run::unit - run::least>(range);
  const bool suffice = !part.is_ragged() && is_aligned;
  int left = suffice ? part.left() : 0;
  // The accesses then stay ahead of the only branch, which the usual case takes while it waits.
  detail::conceal(left);
  return {suffice, left};
}

}  // namespace echelon::ECHELON_DETAIL
