#pragma once

// `stride` between two heights, as a function of plain values.

#include <echelon/hierarchy/rank.hpp>

namespace echelon::ECHELON_DETAIL {

template <class T>
inline constexpr bool fits_int = largest<T> <= largest<int>;

/// No `int` is this far from another that is not negative, so a longer step may be cut to it.
inline constexpr u32 longest_int_step = u32{1} << 31;

struct stride_end {};

/// The type of the values of a stride up to an `N`.
template <class N>
using stride_value =
    cuda::std::conditional_t<cuda::std::is_integral_v<N>, N, decltype(+cuda::std::declval<N>())>;

/// The values `first`, `first + step`, ... below `end`, as `T`. No `Counter` overflows:
/// - `int` is for a `T` that fits one, and a start and a step that do too. It runs one step behind
///   the value. Compilers unroll that as they do the plain loop, but not a clamped or unsigned one.
/// - `u32` is for such a `T` and a step of at most 2^31, and `u64` for any `T`.
template <class T, class Counter>
class strided_range {
  static constexpr bool lags = cuda::std::is_same_v<Counter, int>;
  using bits = cuda::std::conditional_t<lags, u32, Counter>;

 public:
  class iterator {
   public:
    using value_type = T;
    using difference_type = long long;

    constexpr iterator() = default;

    ECHELON_HOST_DEVICE constexpr T operator*() const {
      return static_cast<T>(static_cast<Counter>(value_));
    }

    ECHELON_HOST_DEVICE constexpr iterator& operator++() {
      value_ += static_cast<bits>(step_);
      at_ += step_;
      more_ = at_ < end_;
      return *this;
    }
    ECHELON_HOST_DEVICE constexpr void operator++(int) { ++*this; }

    ECHELON_HOST_DEVICE constexpr bool operator==(stride_end) const { return !more_; }

   private:
    friend strided_range;

    bits value_ = 0;  // if it came from a lagging `at_`, nvcc would not batch unrolled loads
    Counter at_ = 0;
    Counter step_ = 0;
    Counter end_ = 0;
    bool more_ = false;
  };

  /// `any` is whether `first` is below `end`. Only that comparison can meet a negative end, or a
  /// first value that `Counter` does not hold.
  ECHELON_HOST_DEVICE constexpr strided_range(bits first, bits step, T end, bool any) {
    const bits lag = lags ? step : 0;
    begin_.value_ = first;
    begin_.at_ = static_cast<Counter>(first - lag);
    begin_.step_ = static_cast<Counter>(step);
    begin_.end_ = static_cast<Counter>(static_cast<bits>(static_cast<long long>(end)) - lag);
    begin_.more_ = any;
  }

  ECHELON_HOST_DEVICE constexpr iterator begin() const { return begin_; }
  ECHELON_HOST_DEVICE constexpr stride_end end() const { return {}; }

 private:
  iterator begin_;
};

/// `Rank` is `u32` only if `first` and `step` fit an `int`, and else `u64`.
template <class T, class Rank>
ECHELON_HOST_DEVICE constexpr auto strided(Rank first, Rank step, T end) {
  if constexpr (fits_int<T> && sizeof(Rank) == sizeof(int)) {
    return strided_range<T, int>(first, step, end, static_cast<int>(first) < static_cast<int>(end));
  } else {
    const bool any = cuda::std::is_signed_v<T>
                         ? static_cast<long long>(first) < static_cast<long long>(end)
                         : first < static_cast<u64>(static_cast<long long>(end));
    if constexpr (fits_int<T>) {
      const u32 cut = step < longest_int_step ? static_cast<u32>(step) : longest_int_step;
      return strided_range<T, u32>(static_cast<u32>(first), cut, end, any);
    } else {
      return strided_range<T, u64>(first, step, end, any);
    }
  }
}

/// `strided` with no 64-bit arithmetic, for a line of blocks whose `Units` are a power of two.
template <u32 Units, class T>
ECHELON_HOST_DEVICE constexpr auto strided_in_line(u32 block, u32 blocks, u32 unit, T end) {
  constexpr u32 most = longest_int_step / Units;
  const u32 first = block * Units + unit;
  const bool in_reach = block < most;
  const bool below = static_cast<int>(first) < static_cast<int>(end);
  return strided_range<T, u32>(first, (blocks < most ? blocks : most) * Units, end,
                               in_reach && below);
}

/// A rank or a count that a stride starts from.
template <int High>
using stride_rank =
    cuda::std::conditional_t<High <= block_height || High == cluster_height, u32, u64>;

/// How many units share a stride with the caller's. In a partial sub-group, those that it has.
template <int Low, int High, class Shape>
ECHELON_HOST_DEVICE constexpr stride_rank<High> sharers(const Shape* h,
                                                        [[maybe_unused]] const position& at) {
  if constexpr (is_sub_group<High>)
    return detail::groups_for<threads_at<Low>>(detail::threads_in_group<High>(h, at));
  else
    return detail::count_between<stride_rank<High>, Low, High>(h);
}

template <class Shape, int Low, int High>
ECHELON_HOST_DEVICE constexpr bool is_line_of_blocks() {
  if constexpr (Low <= block_height && High == grid_height) {
    using blocks = static_extents<Shape, block_height, grid_height>;
    constexpr size_t units = static_count_between<Shape, Low, block_height>;
    return blocks::y == 1 && blocks::z == 1 && (units & (units - 1)) == 0;
  } else {
    return false;
  }
}

template <class T, int Low, int High, class Shape>
ECHELON_HOST_DEVICE constexpr auto stride_between(const Shape* h, const position& at, T end) {
  if constexpr (fits_int<T> && detail::is_line_of_blocks<Shape, Low, High>()) {
    return detail::strided_in_line<u32{static_count_between<Shape, Low, block_height>}>(
        detail::rank_between<u32, block_height, High>(h, at),
        detail::count_between<u32, block_height, High>(h),
        detail::rank_between<u32, Low, block_height>(h, at), end);
  } else {
    return detail::strided(detail::rank_between<stride_rank<High>, Low, High>(h, at),
                           detail::sharers<Low, High>(h, at), end);
  }
}

}  // namespace echelon::ECHELON_DETAIL
