#pragma once

// What a callable's operator() takes. It may be a template or a set of overloads, so the only way
// to ask is to try calls, some beside an added overload. NVRTC compiles this file too.

#include <echelon/hierarchy/arithmetic.hpp>

#ifdef __CUDACC__

namespace echelon::ECHELON_DETAIL {

// nvcc can find a requires-expression false when it names the parameters of the function around it.
template <class Callable, class... Args>
concept takes = requires { cuda::std::declval<Callable>()(cuda::std::declval<Args>()...); };

template <class T>
concept can_be_base = __is_class(T) && !__is_final(T);

template <class T>
struct made_from {
  ECHELON_DEVICE made_from(const T&);
};

struct ambiguous {
  ECHELON_DEVICE void operator()(int, long) const;
  ECHELON_DEVICE void operator()(made_from<int>, int) const;
};

/// With GCC as its host compiler, nvcc settles an ambiguous call for the overload whose worst
/// conversion has the better rank. An ambiguity shows there only between overloads of equal rank.
inline constexpr bool settles_by_rank = takes<ambiguous, int, int>;

/// Every overload converts such an object to its base, so none ranks above a standard conversion.
template <class Base>
struct levelled : Base {};

/// `Derived` is a callable with an added overload. It may be const.
template <class Derived>
using object_of = cuda::std::conditional_t<cuda::std::is_const_v<Derived>,
                                           const levelled<cuda::std::remove_const_t<Derived>>&,
                                           levelled<Derived>&>;

/// The result of an added overload.
struct added {};

template <class Derived, class... Args>
concept picks_added = cuda::std::is_same_v<
    decltype(cuda::std::declval<object_of<Derived>>()(cuda::std::declval<Args&>()...)), added>;

/// Its own overload wins unless another one of `Callable` suits the call better.
template <class Callable, class H, class... Params>
struct with_twin : Callable {
  using Callable::operator();
  ECHELON_DEVICE added operator()(H, Params...) const;
};

template <class Callable, class H>
concept has_one_signature =
    requires { &Callable::template operator()<H>; } || requires { &Callable::operator(); };

/// Whether a call picks a non-const operator() where there is a const one too. Nothing else can
/// keep a twin that matches each argument exactly from winning.
template <class Callable, class H, class... Args>
concept prefers_non_const = can_be_base<Callable> && !has_one_signature<Callable, H> &&
                            picks_added<const with_twin<Callable, H&, Args&...>, H, Args...> &&
                            !picks_added<with_twin<Callable, H&, Args&...>, H, Args...>;

/// The parameter that suits a `T` least, of those that need no user-defined conversion.
template <class T>
struct worst_standard_match {
  using type =
      cuda::std::conditional_t<cuda::std::is_scalar_v<T> && cuda::std::is_convertible_v<T, bool>,
                               bool, const volatile T&>;
};
template <>
struct worst_standard_match<bool> {
  using type = char;
};
template <>
struct worst_standard_match<decltype(nullptr)> {
  using type = void*;
};

template <class T, bool UserDefined>
using worst_match =
    cuda::std::conditional_t<UserDefined, made_from<T>, typename worst_standard_match<T>::type>;

/// Questions about the parameter of `Callable` that gets the argument `At`.
template <size_t At, class Indices, class Callable, class H, class... Args>
struct parameter;

template <size_t At, size_t... Indices, class Callable, class H, class... Args>
struct parameter<At, cuda::std::index_sequence<Indices...>, Callable, H, Args...> {
  template <class Given>
  ECHELON_DEVICE static constexpr bool accepts() {
    return takes<Callable&, H&, cuda::std::conditional_t<Indices == At, Given, Args&>...>;
  }

  /// Its own overload is the worse match everywhere, but for a parameter at `At` that is a const
  /// reference. A call is then ambiguous. Trying a const argument instead would not do: `auto&&`
  /// accepts one, and the error would come from the callable's body.
  template <bool UserDefined>
  struct rival : cuda::std::remove_const_t<Callable> {
    using cuda::std::remove_const_t<Callable>::operator();
    ECHELON_DEVICE added operator()(
        const volatile H&,
        cuda::std::conditional_t<Indices == At, Args&, worst_match<Args, UserDefined>>...) const
        volatile;
  };

  /// Whether the parameter could change what it gets. Where there can be no rival, a volatile
  /// temporary tells: of the references, only `auto&&` binds to one.
  template <class Arg, bool UserDefined = !settles_by_rank>
  ECHELON_DEVICE static constexpr bool may_write() {
    using asked = cuda::std::conditional_t<cuda::std::is_const_v<Callable>,
                                           const rival<UserDefined>, rival<UserDefined>>;
    if constexpr (!can_be_base<Callable>)
      return accepts<volatile Arg>();
    else if constexpr (!UserDefined && picks_added<asked, H, Args...>)
      return may_write<Arg, true>();
    else
      return takes<object_of<asked>, H&, Args&...>;
  }
};

}  // namespace echelon::ECHELON_DETAIL

#endif
