#pragma once

#include <echelon/hierarchy/arithmetic.hpp>

namespace echelon::detail {

/// The values `first`, `first + step`, ... below `end`, as `T`. `Rank` is the type of the first
/// two.
template <class T, class Rank>
class strided_range {
  // The counter passes `end` by less than a step, so it needs one bit more than either.
  static constexpr bool small = sizeof(Rank) <= sizeof(u32) && largest<T> <= largest<int>;
  using counter = cuda::std::conditional_t<small, u32, u64>;
  using signed_counter = cuda::std::conditional_t<small, int, long long>;

 public:
  struct sentinel {};

  class iterator {
   public:
    using value_type = T;
    using difference_type = long long;

    constexpr iterator() = default;

    // Only this first comparison can meet a negative end, so only it is signed.
    ECHELON_HOST_DEVICE constexpr iterator(Rank first, Rank step, T end)
        : at_(static_cast<counter>(first)),
          step_(static_cast<counter>(step)),
          end_(static_cast<counter>(static_cast<signed_counter>(end))),
          more_(cuda::std::is_signed_v<T>
                    ? static_cast<signed_counter>(at_) < static_cast<signed_counter>(end)
                    : at_ < end_) {}

    ECHELON_HOST_DEVICE constexpr T operator*() const { return static_cast<T>(at_); }

    ECHELON_HOST_DEVICE constexpr iterator& operator++() {
      at_ += step_;
      more_ = at_ < end_;
      return *this;
    }
    ECHELON_HOST_DEVICE constexpr void operator++(int) { ++*this; }

    ECHELON_HOST_DEVICE constexpr bool operator==(sentinel) const { return !more_; }

   private:
    counter at_ = 0;
    counter step_ = 0;
    counter end_ = 0;
    bool more_ = false;
  };

  ECHELON_HOST_DEVICE constexpr strided_range(Rank first, Rank step, T end)
      : begin_(first, step, end) {}

  ECHELON_HOST_DEVICE constexpr iterator begin() const { return begin_; }
  ECHELON_HOST_DEVICE constexpr sentinel end() const { return {}; }

 private:
  iterator begin_;
};

}  // namespace echelon::detail
