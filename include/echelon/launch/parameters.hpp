#pragma once

// What a callable's operator() makes of an argument. NVRTC compiles this file too.

#include <echelon/hierarchy/level_order.hpp>

#ifdef __CUDACC__

// Clang's overload resolution sees an operator() as the kernel will only from within device code.
#if ECHELON_CLANG_CUDA
#define ECHELON_AS_IN_KERNEL __device__ static constexpr
#else
#define ECHELON_AS_IN_KERNEL __host__ __device__ static constexpr
#endif

namespace echelon::ECHELON_DETAIL {

/// On the host, nvcc puts a wrapper of another layout in the place of a device lambda.
template <class T>
inline constexpr bool is_wrapped_lambda =
#ifdef __NVCC__
    __nv_is_extended_device_lambda_closure_type(T) ||
    __nv_is_extended_host_device_lambda_closure_type(T);
#else
    false;
#endif

// nvcc can find a requires-expression false when it names the parameters of the function around it.
template <class Callable, class... Args>
concept takes = requires { cuda::std::declval<Callable>()(cuda::std::declval<Args>()...); };

template <class T>
concept can_be_base = __is_class(T) && !__is_final(T);

struct added {};

template <class Callable, class... Params>
struct with_overload;

// NOLINTBEGIN(bugprone-macro-parentheses): qualifiers take none
#define ECHELON_WITH_OVERLOAD(qualifiers)                            \
  template <class Callable, class... Params>                         \
  struct with_overload<qualifiers Callable&, Params...> : Callable { \
    using Callable::operator();                                      \
    ECHELON_DEVICE added operator()(Params...) qualifiers;           \
  }
// NOLINTEND(bugprone-macro-parentheses)
ECHELON_WITH_OVERLOAD();
ECHELON_WITH_OVERLOAD(const);
ECHELON_WITH_OVERLOAD(const volatile);
#undef ECHELON_WITH_OVERLOAD

/// GCC and nvcc settle an ambiguous call by its worst conversion, so every call gets one.
template <class Base>
struct converting : Base {};

/// Whether a call is no better suited by any of the callable's own overloads than by the added one.
template <class Callable, class Overloaded, class... Args>
concept picks_added =
    can_be_base<Callable> &&
    cuda::std::is_same_v<added, decltype(cuda::std::declval<converting<Overloaded>&>()(
                                    cuda::std::declval<Args>()...))>;

/// False if they settle this call for the added overload anyway, by a user-defined conversion.
template <class Callable, class... Args>
concept resolves_strictly =
    !picks_added<Callable, with_overload<const volatile Callable&, Args&...>, Args&...>;

/// The parameter that gets `Args[At]`, in a call that starts with the arguments `Before`.
template <size_t At, class Callable, class Before, class... Args>
struct parameter;

template <size_t At, class Callable, class... Before, class Arg, class... After>
struct parameter<At, Callable, tag_list<Before...>, Arg, After...>
    : parameter<At - 1, Callable, tag_list<Before..., Arg>, After...> {};

template <class Callable, class... Before, class Arg, class... After>
struct parameter<0, Callable, tag_list<Before...>, Arg, After...> {
  template <class Given>
  ECHELON_AS_IN_KERNEL bool accepts() {
    return takes<Callable&, Before&..., Given, After&...>;
  }

  /// Whether the call needs only the arguments before it.
  ECHELON_AS_IN_KERNEL bool is_surplus() { return takes<Callable&, Before&...>; }

  /// `accepts` in braces, from which no type is deduced and no number narrows.
  template <class Given>
  ECHELON_AS_IN_KERNEL bool declares() {
    return requires {
      cuda::std::declval<Callable&>()(cuda::std::declval<Before&>()...,
                                      {cuda::std::declval<Given>()},
                                      cuda::std::declval<After&>()...);
    };
  }

  /// Whether it is known to suit the argument no better than a `Param` would.
  template <class Param>
  ECHELON_AS_IN_KERNEL bool is_like() {
    return picks_added<Callable, with_overload<Callable&, Before&..., Param, After&...>, Before&...,
                       Arg&, After&...>;
  }

  ECHELON_AS_IN_KERNEL bool only_reads() {
    return resolves_strictly<Callable, Before..., Arg, After...> && is_like<const Arg&>();
  }
};

}  // namespace echelon::ECHELON_DETAIL

#endif
