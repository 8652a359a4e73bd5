#pragma once

#include <echelon/hierarchy/level_order.hpp>
#include <echelon/tiles/operations.hpp>
#include <echelon/tiles/values.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// The types of a function's parameters, if its own type shows them.
template <class Signature, class... Args>
struct shown_parameters {
  using type = tag_list<tag_list<Args>...>;
};

template <class Result, class... Params, bool Quiet, class... Args>
  requires(sizeof...(Params) == sizeof...(Args))
struct shown_parameters<Result (*)(Params...) noexcept(Quiet), Args...> {
  using type = tag_list<cuda::std::remove_cvref_t<Params>...>;
};

template <class Result, class Class, class... Params, bool Quiet, class... Args>
struct shown_parameters<Result (Class::*)(Params...) const noexcept(Quiet), Args...>
    : shown_parameters<Result (*)(Params...), Args...> {};

template <class F, class... Args>
struct parameters_for : shown_parameters<F, Args...> {};

template <class F, class... Args>
  requires requires { &F::operator(); }
struct parameters_for<F, Args...> : shown_parameters<decltype(&F::operator()), Args...> {};

/// A parameter to which the library converts.
template <class T>
struct converted {
  using type = T;
};

template <class Param>
inline constexpr bool is_converted = false;
template <class T>
inline constexpr bool is_converted<converted<T>> = true;

/// A ready-made operation on two kinds of number works in the type that their sum would have.
template <class Op, any_values Left, any_values Right>
  requires(in_pairs<Op> != pairwise::none &&
           !cuda::std::is_same_v<typename Left::value_type, typename Right::value_type> &&
           is_any_number<typename Left::value_type> && is_any_number<typename Right::value_type>)
struct parameters_for<Op, Left, Right> {
  using common = cuda::std::common_type_t<widened<typename Left::value_type>,
                                          widened<typename Right::value_type>>;
  using type = tag_list<converted<common>, converted<common>>;
};

/// Place `j` as an argument. A small float is widened for a `float`, since those of 8 bits do not
/// convert by themselves, and the others take more instructions to.
template <class Param, class T, int N>
ECHELON_DEVICE_INLINE decltype(auto) argument_at(const values<T, N>& given, u32 j) {
  if constexpr (is_converted<Param>)
    return static_cast<typename Param::type>(detail::wide_place(given, j));
  else if constexpr (cuda::std::is_same_v<Param, float> && !cuda::std::is_same_v<widened<T>, T>)
    return detail::wide_place(given, j);
  else
    return detail::place(given, j);
}

template <class F, class... Params, class... Values>
ECHELON_DEVICE_INLINE auto call_at(F& f, tag_list<Params...>, u32 j, const Values&... given) {
  return f(detail::argument_at<Params>(given, j)...);
}

/// Converts to the type of a fold's first value, unless arithmetic on both would give another.
template <class T, class From>
ECHELON_DEVICE_INLINE constexpr T into_fold(const From& value) {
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

template <class Op, class T, class First, class Second, class Values>
ECHELON_DEVICE_INLINE T folded(Op& op, tag_list<First, Second>, const T& so_far,
                               const Values& given, u32 j) {
  using widest = cuda::std::conditional_t<cuda::std::is_arithmetic_v<T>, float, void>;
  if constexpr (in_pairs<Op> != pairwise::none)
    return op(so_far, detail::into_fold<T>(detail::argument_at<widest>(given, j)));
  else
    return detail::into_fold<T>(op(so_far, detail::argument_at<Second>(given, j)));
}

template <class F, class... Values>
inline constexpr bool maps_pairs = false;
template <class F, class Left, class Right>
inline constexpr bool maps_pairs<F, Left, Right> =
    in_pairs<F> != pairwise::none &&
    goes_in_pairs<typename Left::value_type, size_t{Left::size()}> &&
    cuda::std::is_same_v<typename Left::value_type, typename Right::value_type>;

template <class Shape, class Op, class T, int N>
ECHELON_DEVICE_INLINE auto map_pairs(Op, const values<T, N>& left, const values<T, N>& right) {
  return detail::generate_words<T, N, Shape>([&](u32 k) ECHELON_STEP {
    return detail::combined_pairs<T, in_pairs<Op>>(left.places.words[k], right.places.words[k]);
  });
}

}  // namespace ECHELON_DETAIL

/// The `values` of `f(first[j], rest[j]...)`, for each place `j`. All come from tiles of one shape.
/// It also calls `f` for the places past the end of the range, which a load sets to zero.
///
/// `plus`, `minimum` and `maximum` map two kinds of number in their common type.
template <class F, detail::any_values First, detail::any_values... Rest>
ECHELON_DEVICE_QUERY ECHELON_FORCED auto map(F f, const First& first, const Rest&... rest) {
  using detail::u32;
  using shape = typename detail::first_shape<typename detail::values_traits<First>::shape,
                                             typename detail::values_traits<Rest>::shape...>::type;
  static_assert((detail::fits_shape<Rest, First::size(), shape> && ...),
                "echelon: the values of one map come from tiles of one width, number of runs and "
                "level");
  using parameters = typename detail::parameters_for<F, First, Rest...>::type;
  static_assert(
      !cuda::std::is_void_v<decltype(detail::call_at(f, parameters{}, 0, first, rest...))>,
      "echelon: the function of a map returns a value; to act on each element of the "
      "range, loop over the places and test valid(j)");
  if constexpr (detail::maps_pairs<F, First, Rest...>) {
    return detail::map_pairs<shape>(f, first, rest...);
  } else {
    return detail::generate<First::size(), shape>(
        [&](u32 j) ECHELON_STEP { return detail::call_at(f, parameters{}, j, first, rest...); });
  }
}

}  // namespace echelon
