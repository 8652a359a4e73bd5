#pragma once

#include <echelon/hierarchy/arithmetic.hpp>

namespace echelon::detail {

/// The values `first`, `first + step`, ... below `end`, as `T`. `Rank` is the type of the first
/// two, which stay below half of its range.
template <class T, class Rank>
class strided_range {
  static constexpr bool small = sizeof(Rank) <= sizeof(int) && largest<T> <= largest<int>;
  using counter = cuda::std::conditional_t<small, int, u64>;
  using signed_counter = cuda::std::conditional_t<small, int, long long>;

 public:
  struct sentinel {};

  class iterator {
   public:
    using value_type = T;
    using difference_type = long long;

    constexpr iterator() = default;

    // Only this first comparison can meet a negative end.
    ECHELON_HOST_DEVICE constexpr iterator(Rank first, Rank step, T end)
        : at_(static_cast<counter>(first)),
          step_(static_cast<counter>(step)),
          end_(static_cast<counter>(static_cast<signed_counter>(end))),
          more_(cuda::std::is_signed_v<T>
                    ? static_cast<signed_counter>(at_) < static_cast<signed_counter>(end)
                    : at_ < end_) {}

    ECHELON_HOST_DEVICE constexpr T operator*() const { return static_cast<T>(at_); }

    ECHELON_HOST_DEVICE constexpr iterator& operator++() {
      if constexpr (small) {
        // Stops at the top of int. For a constant end this folds away, and leaves a plain loop.
        const int last = static_cast<int>(largest<int>) - step_;
        at_ = end_ <= last || at_ < last ? at_ : last;
      }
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
