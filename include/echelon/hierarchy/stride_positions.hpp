#pragma once

// `stride` over two or three extents, as a function of plain values. With two, `z` is not used.

#include <echelon/hierarchy/stride.hpp>

namespace echelon::ECHELON_DETAIL {

/// Takes a list in braces whose integers differ in type.
template <size_t Axes>
struct mixed_extents {
  long long values[Axes];

  template <integer... Sizes>
    requires(sizeof...(Sizes) == Axes)
  ECHELON_HOST_DEVICE constexpr mixed_extents(Sizes... sizes)
      : values{static_cast<long long>(sizes)...} {}
};

template <class T>
struct plane_position {
  T x;
  T y;
};

/// Makes a range of a `Walk`, which has `more`, `here()` and `advance()`.
template <class T, size_t Axes, class Walk>
struct position_range {
  struct iterator {
    using value_type = cuda::std::conditional_t<Axes == 2, plane_position<T>, coordinates<T>>;
    using difference_type = long long;

    Walk walk;

    ECHELON_HOST_DEVICE constexpr value_type operator*() const {
      const coordinates<T> here = walk.here();
      if constexpr (Axes == 2)
        return {here.x, here.y};
      else
        return here;
    }
    ECHELON_HOST_DEVICE constexpr iterator& operator++() {
      walk.advance();
      return *this;
    }
    ECHELON_HOST_DEVICE constexpr void operator++(int) { walk.advance(); }
    ECHELON_HOST_DEVICE constexpr bool operator==(stride_end) const { return !walk.more; }
  };

  Walk start;

  ECHELON_HOST_DEVICE constexpr iterator begin() const { return {start}; }
  ECHELON_HOST_DEVICE constexpr stride_end end() const { return {}; }
};

/// A stride along each axis, as nested loops make.
template <class T, size_t Axes, class X, class Y, class Z>
struct nested_walk {
  X first_x;
  Y first_y;
  Z z;
  X x = first_x;
  Y y = first_y;
  bool more = x != stride_end{} && y != stride_end{} && (Axes == 2 || z != stride_end{});

  ECHELON_HOST_DEVICE constexpr coordinates<T> here() const { return {*x, *y, *z}; }

  ECHELON_HOST_DEVICE constexpr void advance() {
    if (++x != stride_end{}) return;
    x = first_x;
    if (++y != stride_end{}) return;
    y = first_y;
    more = Axes == 3 && ++z != stride_end{};
  }
};

/// A stride through all positions in order. Adding the step with a carry spares a division at each.
template <class T, size_t Axes>
class carrying_walk {
  using word = cuda::std::conditional_t<fits_int<T>, u32, u64>;

  struct axis {
    word at = 0;
    word step = 0;
    word end = 1;

    /// Takes the lowest digit off `first` and `stride`.
    template <class Rank>
    ECHELON_HOST_DEVICE constexpr void start(Rank& first, Rank& stride, T extent) {
      end = static_cast<word>(static_cast<long long>(extent));
      at = static_cast<word>(first % end);
      step = static_cast<word>(stride % end);
      first = static_cast<Rank>(first / end);
      stride = static_cast<Rank>(stride / end);
    }

    ECHELON_HOST_DEVICE constexpr bool add(bool carry) {
      at += step + (carry ? 1 : 0);
      const bool wraps = at >= end;
      if (wraps) at -= end;
      return wraps;
    }
  };

  axis x_;
  axis y_;
  axis z_;

 public:
  bool more;

  template <class Rank>
  ECHELON_HOST_DEVICE constexpr carrying_walk(Rank first, Rank step, coordinates<T> ends)
      : more(ends.x > 0 && ends.y > 0 && ends.z > 0) {
    if (!more) return;
    x_.start(first, step, ends.x);
    if constexpr (Axes == 3) y_.start(first, step, ends.y);
    const auto end = static_cast<word>(static_cast<long long>(Axes == 2 ? ends.y : ends.z));
    (Axes == 2 ? y_ : z_) = {static_cast<word>(first), step < end ? static_cast<word>(step) : end,
                             end};
    more = first < end;
  }

  ECHELON_HOST_DEVICE constexpr coordinates<T> here() const {
    return {static_cast<T>(x_.at), static_cast<T>(y_.at), static_cast<T>(z_.at)};
  }

  ECHELON_HOST_DEVICE constexpr void advance() {
    const bool carry = y_.add(x_.add(false));
    more = !(Axes == 2 ? carry : z_.add(carry));
  }
};

/// Units that stand in a line would leave most positions to a few if each axis went by itself.
template <size_t Axes, int Low, int High, class Shape, class T>
ECHELON_HOST_DEVICE constexpr auto positions_between(const Shape* h, const position& at,
                                                     coordinates<T> ends) {
  using known = static_extents<Shape, Low, High>;
  if constexpr (known::y == 1 && known::z == 1) {
    return position_range<T, Axes, carrying_walk<T, Axes>>{
        {detail::rank_between<stride_rank<High>, Low, High>(h, at),
         detail::sharers<Low, High>(h, at), ends}};
  } else {
    const auto first = detail::index_between<stride_rank<High>, Low, High>(h, at);
    const auto step = detail::extents_between<stride_rank<High>, Low, High>(h);
    // Only x, or y and z together, can pass 31 bits. With two extents, z shares the rows too.
    constexpr bool folds = Axes == 2 && known::z != 1;
    using row = cuda::std::conditional_t<folds, stride_rank<High>, u32>;
    const auto x = detail::strided(first.x, step.x, ends.x).begin();
    const auto y = detail::strided(static_cast<row>(folds ? first.z * step.y + first.y : first.y),
                                   static_cast<row>(folds ? step.z * step.y : step.y), ends.y)
                       .begin();
    const auto z =
        detail::strided(static_cast<u32>(first.z), static_cast<u32>(step.z), ends.z).begin();
    using walk =
        nested_walk<T, Axes, cuda::std::remove_const_t<decltype(x)>,
                    cuda::std::remove_const_t<decltype(y)>, cuda::std::remove_const_t<decltype(z)>>;
    return position_range<T, Axes, walk>{{x, y, z}};
  }
}

}  // namespace echelon::ECHELON_DETAIL
