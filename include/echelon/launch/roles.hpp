#pragma once

// What a callable's parameters ask of the values of its arguments. NVRTC compiles this file too.

#include <echelon/launch/blame.hpp>
#include <echelon/launch/declaration.hpp>
#include <echelon/launch/numbers.hpp>

namespace echelon::ECHELON_DETAIL {

/// What the host checks of one argument. None is 0, so that a call's roles make a string.
enum role : unsigned char {
  unchecked = 1,
  read_pointer,     // under `restrict_pointers`
  written_pointer,  // likewise
  narrowed = 64,    // plus 8 times the `integer_code` of the argument, plus that of the parameter
};

template <int... Roles>
struct ECHELON_PER_BINARY role_list {
  static constexpr bool any = ((Roles != unchecked) || ...);
  static constexpr char text[] = {Roles..., 0};
};

/// Twice the logarithm of its size, and 1 more if it is signed.
template <class T>
inline constexpr int integer_code =
    2 * (sizeof(T) / 2 - sizeof(T) / 8) + (cuda::std::is_signed_v<T> ? 1 : 0);

#ifdef __CUDACC__

template <class T>
inline constexpr int number_code =
    small_integer<T> ? integer_code<T> + 8 * cuda::std::is_same_v<T, bool> : -1;

/// Converts to the numbers of one kind with `Like`, and to nothing else.
template <class Like>
struct number_like {
  template <class T>
    requires cuda::std::is_arithmetic_v<T> && (number_code<T> == number_code<Like>)
  ECHELON_DEVICE operator T() const;
};

/// The first of `To` that the parameter is, unless an overload takes the number as it is. Braces
/// also make a class of a number, which the last test rules out.
template <class Parameter, class Callable, class... To>
struct declared_among : cuda::std::type_identity<void> {};
template <class Parameter, class Callable, class First, class... Rest>
struct declared_among<Parameter, Callable, First, Rest...>
    : declared_among<Parameter, Callable, Rest...> {};
template <class Parameter, class Callable, class First, class... Rest>
  requires(Parameter::template declares<number_like<First>>()) &&
          (!can_be_base<Callable> || Parameter::template is_like<First>()) &&
          (Parameter::template accepts<number_like<First>>())
struct declared_among<Parameter, Callable, First, Rest...> : cuda::std::type_identity<First> {};

/// The integer to which the call narrows an argument, or `void`.
template <class Parameter, class Callable, class Arg>
struct narrowed_to : cuda::std::type_identity<void> {};
template <class Parameter, class Callable, class Arg>
  requires(cuda::std::is_floating_point_v<widened<Arg>> || integer<Arg&>) &&
          (!Parameter::template declares<
              number_like<decltype(+cuda::std::declval<widened<Arg>&>())>>())
struct narrowed_to<Parameter, Callable, Arg>
    : declared_among<Parameter, Callable, int, u32, long long, u64, short, unsigned short,
                     signed char, unsigned char, bool> {};

template <class Parameter, class T>
concept adds_const =
    cuda::std::is_const_v<T> || Parameter::template declares<const T*>() ||
    (!Parameter::template declares<T*>() && Parameter::template is_like<const T*>());

template <class To, class From>
concept holds_all =
    cuda::std::is_void_v<To> || cuda::std::is_same_v<To, bool> ||
    (largest<To> >= largest<From> && (cuda::std::is_signed_v<To> || !cuda::std::is_signed_v<From>));

/// The host cannot see the parameters of nvcc's lambda.
template <class Callable, class Arg>
concept host_checks = small_integer<Arg> && !is_wrapped_lambda<Callable>;

template <class Parameter, class Callable, class Arg>
ECHELON_AS_IN_KERNEL int role_of() {
  using pointee = cuda::std::remove_pointer_t<Arg>;
  if constexpr (restricts<Callable> && cuda::std::is_pointer_v<Arg> &&
                !cuda::std::is_function_v<pointee>) {
    return adds_const<Parameter, pointee> ? read_pointer : written_pointer;
  } else if constexpr (host_checks<Callable, Arg>) {
    using to = typename narrowed_to<Parameter, Callable, Arg>::type;
    if constexpr (holds_all<to, Arg>)
      return unchecked;
    else
      return narrowed + 8 * integer_code<Arg> + integer_code<to>;
  } else {
    return unchecked;
  }
}

/// The kernel checks the numbers that the host cannot.
template <size_t At, class Parameter, class Callable, class Arg>
__device__ __forceinline__ void check_number([[maybe_unused]] const Arg& value) {
  using to = typename narrowed_to<Parameter, Callable, Arg>::type;
  if constexpr (!cuda::std::is_void_v<to> && !host_checks<Callable, Arg>) {
    if constexpr (cuda::std::is_floating_point_v<widened<Arg>>)
      detail::blame<mistake::fraction, At + 1>();
    if (!integer_for<to>(value).fits())
      ECHELON_STOP("echelon: an argument does not fit its integer parameter of operator()");
  }
}

#endif

}  // namespace echelon::ECHELON_DETAIL
