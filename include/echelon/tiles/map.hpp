#pragma once

#include <echelon/hierarchy/level_order.hpp>
#include <echelon/tiles/operations.hpp>
#include <echelon/tiles/values.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// Calls a function on elements. If its type shows that it takes a `float`, a small float is
/// widened first: those of 8 bits do not convert by themselves, and bfloat16 does so slowly.
template <class Signature>
struct caller {
  template <class F, class... Args>
  ECHELON_INLINE static constexpr decltype(auto) call(F& f, const Args&... args) {
    return f(args...);
  }
};

template <class Param, class Arg>
ECHELON_INLINE constexpr decltype(auto) suited_to(const Arg& element) {
  if constexpr (cuda::std::is_same_v<Param, float> && !cuda::std::is_same_v<widened<Arg>, Arg>)
    return detail::widen(element);
  else
    return element;  // NOLINT(bugprone-return-const-ref-from-parameter): the call follows at once
}

template <class Result, class Class, class... Params>
struct caller<Result (Class::*)(Params...) const> {
  template <class F, class... Args>
  ECHELON_INLINE static constexpr decltype(auto) call(F& f, const Args&... args) {
    if constexpr (sizeof...(Args) == sizeof...(Params))
      return f(detail::suited_to<Params>(args)...);
    else
      return f(args...);
  }
};

template <class F, class... Args>
ECHELON_INLINE constexpr auto call_on(F& f, const Args&... args) {
  if constexpr (requires { &F::operator(); })
    return caller<decltype(&F::operator())>::call(f, args...);
  else
    return f(args...);
}

/// Converts to the type of a fold's first value, unless arithmetic on both would give another.
template <class T, class From>
ECHELON_INLINE constexpr T into_fold(const From& value) {
  using wide = widened<From>;
  if constexpr (cuda::std::is_arithmetic_v<T> && cuda::std::is_arithmetic_v<wide>) {
    static_assert(cuda::std::is_same_v<decltype(T{} + wide{}), decltype(+T{})>,
                  "echelon: a fold has the type of its first value, which does not hold these "
                  "numbers; write that value as one of their type, such as 0.F");
    return static_cast<T>(detail::widen(value));
  } else {
    return value;
  }
}

template <class Op, class T, class Place>
ECHELON_INLINE constexpr T folded(Op& op, const T& so_far, const Place& place) {
  if constexpr (in_pairs<Op> != pairwise::none)
    return op(so_far, detail::into_fold<T>(place));
  else
    return detail::into_fold<T>(detail::call_on(op, so_far, place));
}

template <class F, class... Values>
inline constexpr bool maps_pairs = false;
template <class F, class Left, class Right>
inline constexpr bool maps_pairs<F, Left, Right> =
    in_pairs<F> != pairwise::none && goes_in_pairs<typename Left::value_type, size_t{Left::size()}> &&
    cuda::std::is_same_v<typename Left::value_type, typename Right::value_type>;

/// Place `j` of a map. The optimiser works out each pair once.
template <class F, class... Values>
ECHELON_INLINE constexpr auto mapped([[maybe_unused]] F& f, u32 j, const Values&... given) {
  if constexpr (maps_pairs<F, Values...>) {
    using T = typename first_of<tag_list<Values...>>::type::value_type;
    const u32 even = j - j % 2;
    return detail::half_of<T>(
        detail::combined_pairs<T, in_pairs<F>>(detail::pair_of(given[even], given[even + 1])...),
        j % 2);
  } else {
    return detail::call_on(f, given[j]...);
  }
}

}  // namespace ECHELON_DETAIL

/// The `values` of `f(first[j], rest[j]...)`, for each place `j`. All come from tiles of one shape.
/// It also calls `f` for the places past the end of the range, which a load sets to zero.
template <class F, detail::any_values First, detail::any_values... Rest>
[[nodiscard]] ECHELON_INLINE constexpr auto map([[maybe_unused]] F f, const First& first,
                                                const Rest&... rest) {
  using detail::u32;
  using shape = typename detail::first_shape<typename detail::values_traits<First>::shape,
                                             typename detail::values_traits<Rest>::shape...>::type;
  static_assert((detail::fits_shape<Rest, First::size(), shape> && ...),
                "echelon: the values of one map come from tiles of one width, number of runs and "
                "level");
  static_assert(!cuda::std::is_void_v<decltype(detail::call_on(f, first[0], rest[0]...))>,
                "echelon: the function of a map returns a value; to act on each element of the "
                "range, loop over the places and test valid(j)");
  return detail::generate<First::size(), shape>([&](u32 j) ECHELON_INLINE_LAMBDA {
    return detail::mapped(f, j, first, rest...);
  });
}

}  // namespace echelon
