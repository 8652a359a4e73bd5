#pragma once

// Some places of a tile, combined. There may be none, past the end of the range, and the
// collectives must then pass over the thread.

#include <echelon/collectives/identity.hpp>
#include <echelon/tiles/tile.hpp>

namespace echelon::ECHELON_DETAIL {

/// In general, a subtotal has a flag. It is the operation over such subtotals too.
template <class T, class Op>
struct subtotals {
  /// The value, and then the flag.
  using type = words<(sizeof(T) + 3) / 4 + 1>;
  static constexpr size_t flag = sizeof(type) / 4 - 1;

  Op op;

  __device__ __forceinline__ static type none() { return {}; }
  __device__ __forceinline__ static type of(const T& value) {
    auto some = detail::recast<type>(detail::recast<words_of<T>>(value));
    some.at[flag] = 1;
    return some;
  }
  __device__ __forceinline__ static type at(const auto& given, u32 j) {
    return of(cast_to<T>{}(detail::place(given, j)));
  }
  __device__ __forceinline__ static T value_of(const type& some) { return detail::recast<T>(some); }
  __device__ __forceinline__ subtotals& operation() { return *this; }

  __device__ __forceinline__ type operator()(type left, type right) {
    if (left.at[flag] == 0) return right;
    if (right.at[flag] == 0) return left;
    return of(detail::recast<T>(
        detail::carry<T>(op)(detail::pack(value_of(left)), detail::pack(value_of(right)))));
  }
};

/// A number needs none, and its operation stays one that the collectives know.
template <class T, class Op>
  requires has_neutral<T, Op>
struct subtotals<T, Op> {
  using type = widened<T>;

  Op op;

  __device__ __forceinline__ static type none() { return detail::neutral<type, Op>(); }
  __device__ __forceinline__ static type of(const T& value) { return detail::widen(value); }
  __device__ __forceinline__ static type at(const auto& given, u32 j) {
    return static_cast<type>(detail::wide_place(given, j));
  }
  __device__ __forceinline__ static T value_of(type some) { return static_cast<T>(some); }
  __device__ __forceinline__ Op& operation() { return op; }

  __device__ __forceinline__ type operator()(type left, type right) { return op(left, right); }
};

/// Calls `f(j)` for the valid places from `first` on, `Count` at most. Each call becomes a
/// predicated instruction or two.
template <u32 Count, class Part, class F>
__device__ __forceinline__ void for_valid(const Part& part, u32 first, F f) {
  u32 bits = 0;
#pragma unroll
  for (u32 j = first; j < first + Count; ++j) {
    const u32 bit = j % 32;
    if (bit == 0 || j == first) {
      bits = part.bits_from(j - bit);
      detail::conceal(bits);
    }
    if ((bits & u32{1} << bit) != 0) f(j);
  }
}

/// Those places, combined.
template <u32 Count, class Part, class Values, class T, class Op>
__device__ __forceinline__ auto subtotal_of(const Part& part, const Values& given, u32 first,
                                            subtotals<T, Op>& combine) {
  auto sum = combine.none();
  detail::for_valid<Count>(part, first,
                           [&](u32 j) ECHELON_STEP { sum = combine(sum, combine.at(given, j)); });
  return sum;
}

/// The level of a tile's crews, within which its runs are interleaved.
template <class Tiling>
using crew_level =
    cuda::std::conditional_t<(Tiling::height <= warp_height), typename Tiling::level, warp_level>;

/// Whether the order of the threads is not that of the elements.
template <class Tiling>
inline constexpr bool interleaves = Tiling::part_type::runs > 1 && Tiling::height != thread_height;

}  // namespace echelon::ECHELON_DETAIL
