#pragma once

// What the host does to an argument before it knows the kernel that gets it.

#include <cuda.h>

#include <echelon/launch/callable.hpp>

namespace echelon::ECHELON_DETAIL {
namespace lookup {

// Leaves only argument-dependent lookup.
void to_kernel_argument() = delete;

template <class T>
concept has_kernel_form =
    requires(CUstream stream) { to_kernel_argument(stream, cuda::std::declval<T>()); };

/// `value`, or what the user's `to_kernel_argument` makes of it.
template <class T>
decltype(auto) kernel_form([[maybe_unused]] CUstream stream, T&& value) {
  if constexpr (has_kernel_form<T>)
    return to_kernel_argument(stream, static_cast<T&&>(value));
  else if constexpr (has_kernel_form<T&>)
    return to_kernel_argument(stream, value);
  else
    return static_cast<T&&>(value);
}

}  // namespace lookup

using lookup::kernel_form;

/// The type of that, as a kernel would take it.
template <class T>
struct formed {
  using type = cuda::std::decay_t<decltype(detail::kernel_form(nullptr, cuda::std::declval<T>()))>;
};

template <class... Types>
inline constexpr bool any_has_kernel_form =
    ((lookup::has_kernel_form<Types> || lookup::has_kernel_form<Types&>) || ...);

#ifdef __CUDACC__

// A callable's kernel is named by the types of its arguments. So that `nullptr`, a `float*` and a
// `const float*` give one kernel, numbers and pointers convert here, where operator() declares
// them.

template <class Result, class Class, class H, class... Params>
tag_list<Params...> parameters_of(Result (Class::*)(H, Params...));
template <class Result, class Class, class H, class... Params>
tag_list<Params...> parameters_of(Result (Class::*)(H, Params...) const);

template <class Callable, class H>
struct declared_parameters {
  using type = tag_list<>;
};

template <class Callable, class H>
  requires requires { detail::parameters_of(&Callable::template operator()<H>); }
struct declared_parameters<Callable, H> {
  using type = decltype(detail::parameters_of(&Callable::template operator()<H>));
};

/// The parameters that follow the `shared_storage`, if the launch supplies one.
template <class Supplied, class Params>
struct after_storage {
  using type = Params;
};

template <class Storage, class First, class... Rest>
struct after_storage<tag_list<Storage>, tag_list<First, Rest...>> {
  using type = tag_list<Rest...>;
};

/// An `integral_constant` counts as a number.
template <class Arg, class Param>
using passed_as =
    cuda::std::conditional_t<(cuda::std::is_scalar_v<Arg> ||
                              (integer<Arg> && cuda::std::is_empty_v<Arg>)) &&
                                 cuda::std::is_scalar_v<cuda::std::remove_cvref_t<Param>> &&
                                 cuda::std::is_convertible_v<Arg&, Param>,
                             cuda::std::remove_cvref_t<Param>, Arg>;

/// The parameters of the kernel that runs `Callable`, as a `tag_list`.
template <class Callable, class H, class... Args>
struct entry_parameters {
  using type = tag_list<Args...>;
};

template <can_be_base Callable, class H, class... Args>
  requires(
      !is_wrapped_lambda<Callable> &&
      !cuda::std::is_same_v<typename declared_parameters<Callable, H>::type, tag_list<Args...>>)
struct entry_parameters<Callable, H, Args...> {
  template <class... Storage, class... Params>
  ECHELON_AS_IN_KERNEL auto convert(tag_list<Storage...>, tag_list<Params...>) {
    // NOLINTNEXTLINE(bugprone-branch-clone): each test needs the one before
    if constexpr (sizeof...(Params) != sizeof...(Args))
      return tag_list<Args...>{};
    else if constexpr ((cuda::std::is_same_v<passed_as<Args, Params>, Args> && ...))
      return tag_list<Args...>{};
    else if constexpr (picks_added<Callable, with_overload<Callable&, H, Storage&..., Params...>,
                                   H&, Storage&..., Args&...>)
      return tag_list<passed_as<Args, Params>...>{};
    else
      return tag_list<Args...>{};
  }

  using supplied = supplied_to<Callable, H, Args...>;
  using all = typename declared_parameters<Callable, H>::type;
  using type = decltype(convert(supplied{}, typename after_storage<supplied, all>::type{}));
};

#endif

}  // namespace echelon::ECHELON_DETAIL
