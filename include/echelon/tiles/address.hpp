#pragma once

// What a load or a store asks of an address, and its accesses of several elements at once.

#include <echelon/tiles/bits.hpp>

namespace echelon::ECHELON_DETAIL {

/// Whether the address has any of these bits, or `others` has any at all.
template <u32 Bits>
ECHELON_DEVICE_INLINE bool has_bits(const void* address, u32 others = 0) {
#if ECHELON_CLANG_CUDA && defined(__CUDA_ARCH__)
  // Clang gives up read-only loads through a pointer that becomes a number, unless that number
  // comes from an instruction that it cannot see into, and is only compared.
  u32 bits = 0;
  asm("{ .reg .b32 low; cvt.u32.u64 low, %1; and.b32 low, low, %2; or.b32 %0, low, %3; }"
      : "=r"(bits)
      : "l"(address), "n"(Bits), "r"(others));
  return bits != 0;
#else
  return ((static_cast<u32>(reinterpret_cast<size_t>(address)) & Bits) | others) != 0;
#endif
}

/// The address modulo `Unit`. It is a multiple of `Known`.
template <u32 Unit, u32 Known>
ECHELON_DEVICE_INLINE u32 offset_in([[maybe_unused]] const void* address) {
  if constexpr (Known >= Unit)
    return 0;
  else
    return (detail::has_bits<Known>(address) ? Known : 0) |
           detail::offset_in<Unit, 2 * Known>(address);
}

ECHELON_DEVICE_INLINE bool is_global([[maybe_unused]] const void* address) {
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
  // Clang would take a struct apart, and share its parts with the narrow accesses of another
  // branch.
  typedef u32 type __attribute__((vector_size(Bytes), may_alias));  // NOLINT(modernize-use-using)
#elif defined(__CUDA_ARCH__)
  using type = cuda::std::conditional_t<Bytes == 16, uint4,
                                        cuda::std::conditional_t<Bytes == 8, uint2, u32>>;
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
ECHELON_DEVICE_INLINE auto read_units(const void* from) {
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
ECHELON_DEVICE_INLINE void write_units(void* to, const words<Count>& from, u32 offset = 0) {
  ECHELON_UNROLL
  for (u32 at = 0; at < Bytes / Unit; ++at) {
    words<(Unit + 3) / 4> unit{};
    detail::splice<Unit>(unit, 0, from, offset + at * Unit);
    static_cast<typename access<Unit>::type*>(to)[at] =
        detail::recast<typename access<Unit>::type>(unit);
  }
}

}  // namespace echelon::ECHELON_DETAIL
