#pragma once

// Turns a kernel and its arguments into what the driver takes. Each kind of kernel has a binder,
// whose `bind` ends in `deliver`.

#include <echelon/launch/arguments.hpp>
#include <echelon/launch/config.hpp>
#include <echelon/launch/entry.hpp>
#include <echelon/launch/link.hpp>
#include <echelon/launch/request.hpp>
#include <echelon/local_accessor.hpp>

namespace echelon::ECHELON_DETAIL {

ECHELON_APART inline launch_request make_request(CUstream stream, const launch_shape& shape,
                                                 const launch_options& options) {
  const bool has_attributes = options.cooperative || options.priority ||
                              options.programmatic_dependency || options.shared_carveout ||
                              !options.attributes.empty();
  return {stream, shape, &options, options.shared_bytes.value_or(0), has_attributes};
}

/// `arguments` end in a null. `layout` has their accessors, which any `shared_storage` follows.
template <class Action>
ECHELON_STEP auto deliver(Action action, kernel_state& kernel, launch_request& request,
                          shared_layout layout, void** arguments, const argument_size* sizes,
                          [[maybe_unused]] bool has_links) {
  if (request.storage_bytes != 0) layout.reserve(request.storage_bytes);
  request.shared_bytes = layout.size();
  if (request.roles != nullptr || request.unfit.position != 0) [[unlikely]]
    check_arguments(kernel, request, Action::launches ? arguments : nullptr);
  if constexpr (Action::launches) {
    if (has_links) action.link({&kernel, &request, arguments, sizes});
  }
  return action(kernel, request, arguments, sizes);
}

/// What an empty grid does for a `linked` argument.
template <class Action>
void skip_link(Action& action, void* argument, bool only_asks) {
  void* arguments[] = {argument, nullptr};
  const argument_size size{0, false, true};
  action.link({nullptr, nullptr, arguments, &size, only_asks});
}

/// The same for any argument of a launch. A run-time list has its own way.
template <class Action, class Arg>
ECHELON_STEP void skip_argument([[maybe_unused]] Action& action, [[maybe_unused]] Arg& argument,
                                [[maybe_unused]] bool only_asks) {
  if constexpr (linked<typename formed<Arg&>::type>) {
    auto own = detail::kernel_form(action.stream, argument);
    detail::skip_link(action, &own, only_asks);
  } else if constexpr (requires { typename Arg::echelon_list; }) {
    Arg::echelon_list::skip(action, argument, only_asks);
  }
}

/// `values` are the kernel's parameters exactly.
template <class Action, class... Params>
auto pass(Action action, kernel_state& kernel, launch_request& request, Params&&... values) {
  shared_layout layout(request.shared_bytes);
  (accessor_placement::place(values, layout), ...);
  void* arguments[] = {const_cast<void*>(static_cast<const void*>(__builtin_addressof(values)))...,
                       nullptr};
  const argument_size sizes[] = {
      {sizeof(Params), cuda::std::is_empty_v<cuda::std::remove_reference_t<Params>>,
       linked<cuda::std::remove_reference_t<Params>>}...,
      {}};
  return detail::deliver(action, kernel, request, layout, arguments, sizes,
                         (linked<cuda::std::remove_reference_t<Params>> || ...));
}

template <class Param, class Arg>
ECHELON_STEP void note_misfit([[maybe_unused]] launch_request& request,
                              [[maybe_unused]] u32 position, [[maybe_unused]] const Arg& argument) {
  if constexpr (small_integer<Param> && cuda::std::is_convertible_v<const Arg&, Param>) {
    if (const integer_for<Param> number(argument); !number.fits()) [[unlikely]]
      request.unfit = {position, number.negative, false, number.bits, largest<Param>};
  }
}

template <class... Params, class... Args>
ECHELON_STEP void note_misfits(launch_request& request, const Args&... args) {
  [[maybe_unused]] u32 position = 0;
  (detail::note_misfit<Params>(request, ++position, args), ...);
}

template <class... Params>
inline constexpr bool takes_hierarchy = false;
template <class First, class... Rest>
inline constexpr bool takes_hierarchy<First, Rest...> = hierarchy_value<First>;

/// What a kernel gets for a parameter. A reference is an address, as it is with `<<<>>>`.
template <class Param>
decltype(auto) as_passed(cuda::std::remove_reference_t<Param>& value) {
  if constexpr (cuda::std::is_reference_v<Param>)
    return __builtin_addressof(value);
  else
    return value;
}

/// Converts arguments to a kernel's parameters, as a normal call does.
template <class... Params>
struct parameter_list {
  static constexpr size_t arguments = sizeof...(Params) - (takes_hierarchy<Params...> ? 1 : 0);

  template <class Action>
  static auto converted(Action action, kernel_state& kernel, launch_request& request,
                        Params... values) {
    return detail::pass(action, kernel, request, detail::as_passed<Params>(values)...);
  }

  template <class Action, class H, class... Args>
  static auto bind(Action action, kernel_state& kernel, launch_request& request,
                   [[maybe_unused]] const H& h, Args&&... args) {
    static_assert(sizeof...(Args) == arguments,
                  "echelon: give one argument for each parameter of the kernel; launch passes the "
                  "hierarchy itself if the first parameter is one");
    if constexpr (takes_hierarchy<Params...>) {
      static_assert(cuda::std::is_convertible_v<H, typename first_of<tag_list<Params...>>::type>,
                    "echelon: the kernel's first parameter is a hierarchy of another shape than "
                    "the launch's");
      detail::note_misfits<Params...>(request, h, args...);
      if (request.unfit.position != 0) --request.unfit.position;
      return converted(action, kernel, request, h, static_cast<Args&&>(args)...);
    } else {
      detail::note_misfits<Params...>(request, args...);
      return converted(action, kernel, request, static_cast<Args&&>(args)...);
    }
  }
};

struct function_binder {
  template <class Action, class... Params, class H, class... Args>
  static auto bind(Action action, void (*kernel)(Params...), launch_request& request, const H& h,
                   Args&&... args) {
    return parameter_list<Params...>::bind(
        action, compiled_kernel(reinterpret_cast<const void*>(kernel), nullptr), request, h,
        static_cast<Args&&>(args)...);
  }
};

#ifdef __CUDACC__

template <class Callable, class Action, class... Params>
ECHELON_APART auto pass_to_entry(const void* symbol, Action action, launch_request& request,
                                 Params&&... values) {
  return detail::pass(action, compiled_kernel(symbol, signature_naming<Callable>()), request,
                      values...);
}

/// `H` is the hierarchy that the kernel gets, and the list is its other parameters.
template <class Callable, class H, class List>
struct callable_binder;

template <class Callable, class H, class... Params>
struct callable_binder<Callable, H, tag_list<Params...>> {
  using call = call_of<Callable, H, Params...>;
  static constexpr bool objects = (is_object<Params> || ...);
  static constexpr bool in_place =
      (objects || is_object<Callable> || is_wrapped_lambda<Callable>) &&
      cuda::std::bool_constant<call::needs_places()>::value;

  template <class Action, class Given, class... Args>
  ECHELON_STEP static auto bind(Action action, const Callable& callable, launch_request& request,
                                const Given& h, Args&&... args) {
    detail::note_misfits<Params...>(request, args...);
    if constexpr (call::roles::any) request.roles = call::roles::text;
    request.storage_bytes = call::storage_bytes;
    return converted(action, callable, request, h, static_cast<Args&&>(args)...);
  }

#define ECHELON_ENTER(kernel, ...)                                                          \
  detail::pass_to_entry<Callable>(                                                          \
      reinterpret_cast<const void*>(                                                        \
          &kernel<Callable, typename shape_name<H>::type, call::storage_bytes, Params...>), \
      action, request, __VA_ARGS__)

  template <class Action>
  ECHELON_STEP static auto converted(Action action, [[maybe_unused]] const Callable& callable,
                                     launch_request& request, [[maybe_unused]] const H& h,
                                     Params... values) {
    if constexpr (is_stateless<Callable, H> && !in_place)
      return ECHELON_ENTER(entry, values...);
    else if constexpr (!in_place)
      return ECHELON_ENTER(entry_with_own_state, callable, h, values...);
    else if constexpr (!objects)
      return ECHELON_ENTER(stateful_entry, callable, h, values...);
#ifdef __NVCC__
    else if constexpr (restricts<Callable> && !has_no_pointer<Params...>)
      return ECHELON_ENTER(restricted_entry_with_objects, values..., callable, h,
                           as_scalar<Params>(detail::scalar_or<Params>(values, false))...);
#endif
    else if constexpr (is_stateless<Callable, H>)
      return ECHELON_ENTER(entry_with_objects, values...);
    else
      return ECHELON_ENTER(stateful_entry_with_objects, callable, h, values...);
  }

#undef ECHELON_ENTER
};

#endif

template <class Kernel>
concept function_like = cuda::std::is_function_v<cuda::std::remove_pointer_t<Kernel>>;

/// Its `bind` takes the `kernel_form` of each of `Args`.
template <class Kernel, class H, class... Args>
struct binder_for {
#ifdef __CUDACC__
  // One kernel serves `cover`, `per_block` and `grid_dims`.
  using settled = typename hierarchy_traits<H>::settled;
  using type = callable_binder<
      Kernel, settled,
      typename entry_parameters<Kernel, settled, typename formed<Args>::type...>::type>;
#else
  static_assert(sizeof(Kernel) == 0, "echelon: only a CUDA compiler can launch a callable");
#endif
};

template <function_like Kernel, class H, class... Args>
struct binder_for<Kernel, H, Args...> {
  using type = function_binder;
};

template <class Kernel>
concept has_fallback = requires { typename Kernel::echelon_fallback; };

/// Run-time kernels name their own.
template <class Kernel, class H, class... Args>
  requires requires { typename Kernel::echelon_binder; } && (!has_fallback<Kernel>)
struct binder_for<Kernel, H, Args...> {
  using type = typename Kernel::echelon_binder;
};

/// One that has a fallback makes it from the fallback's.
template <has_fallback Kernel, class H, class... Args>
struct binder_for<Kernel, H, Args...> {
  using type = typename Kernel::template echelon_binder_over<
      typename binder_for<typename Kernel::echelon_fallback, H, Args...>::type>;
};

}  // namespace echelon::ECHELON_DETAIL
