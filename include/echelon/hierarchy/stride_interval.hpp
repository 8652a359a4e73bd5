#pragma once

// `stride` from a start of the caller's, as a function of plain values.

#include <echelon/hierarchy/stride.hpp>

namespace echelon::ECHELON_DETAIL {

template <class Begin, class End>
using interval_value =
    cuda::std::conditional_t<cuda::std::is_same_v<stride_value<Begin>, stride_value<End>>,
                             stride_value<End>, long long>;

/// The values `begin + rank`, and every `step`-th after it, below `end`. It is its own iterator.
/// It asks whether a step is left before it takes one, so an interval may span all of `T`.
template <class T>
class strided_interval {
  using number = decltype(+T{});
  using bits = cuda::std::make_unsigned_t<number>;

 public:
  template <class Rank>
  ECHELON_HOST_DEVICE constexpr strided_interval(Rank rank, Rank step, number begin, number end)
      : value_(static_cast<bits>(begin) + static_cast<bits>(rank)), step_(static_cast<bits>(step)) {
    const bits length = begin < end ? static_cast<bits>(end) - static_cast<bits>(begin) : 0;
    last_ = step < length ? static_cast<number>(static_cast<bits>(end) - step_) : begin;
    more_ = rank < length;
  }

  [[nodiscard]] ECHELON_HOST_DEVICE constexpr strided_interval begin() const { return *this; }
  [[nodiscard]] ECHELON_HOST_DEVICE constexpr stride_end end() const { return {}; }

  ECHELON_HOST_DEVICE constexpr T operator*() const { return static_cast<T>(value_); }

  ECHELON_HOST_DEVICE constexpr strided_interval& operator++() {
    more_ = static_cast<number>(value_) < last_;
    value_ += step_;
    return *this;
  }

  ECHELON_HOST_DEVICE constexpr bool operator==(stride_end) const { return !more_; }

 private:
  bits value_;
  bits step_;
  number last_ = 0;  // a value below this has a next one
  bool more_ = false;
};

}  // namespace echelon::ECHELON_DETAIL
