#pragma once

// Turns a kernel and its arguments into what the driver takes. Each kind of kernel has a binder,
// whose `bind` ends in `action(kernel_state&, const launch_request&, void** arguments)`.

#include <echelon/launch/arguments.hpp>
#include <echelon/launch/config.hpp>
#include <echelon/launch/entry.hpp>
#include <echelon/launch/request.hpp>
#include <echelon/local_accessor.hpp>

namespace echelon::ECHELON_DETAIL {

ECHELON_STEP inline launch_request make_request(CUstream stream, const launch_shape& shape,
                                                const launch_options& options) {
  const bool has_attributes = options.cooperative || options.priority ||
                              options.programmatic_dependency || options.shared_carveout ||
                              !options.attributes.empty();
  return {stream, shape, &options, options.shared_bytes.value_or(0), has_attributes};
}

/// Places the accessors among `values`, which are the kernel's parameters exactly, and after them
/// any `shared_storage`.
template <class Action, class... Params>
auto pass(Action action, kernel_state& kernel, launch_request& request, Params&&... values) {
  shared_layout layout(request.shared_bytes);
  (accessor_placement::place(values, layout), ...);
  if (request.storage_bytes != 0) layout.reserve(request.storage_bytes);
  request.shared_bytes = layout.size();
  void* arguments[] = {const_cast<void*>(static_cast<const void*>(__builtin_addressof(values)))...,
                       nullptr};
  return action(kernel, request, arguments);
}

template <class... Params>
inline constexpr bool takes_hierarchy = false;
template <class First, class... Rest>
inline constexpr bool takes_hierarchy<First, Rest...> = hierarchy_value<First>;

template <class T>
using as_declared = typename cuda::std::type_identity<T>::type;

/// What a kernel gets for a parameter. A reference is an address, as it is with `<<<>>>`.
template <class Param>
decltype(auto) as_passed(as_declared<Param>& value) {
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
      return converted(action, kernel, request, h, static_cast<Args&&>(args)...);
    } else {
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

/// Whether a callable may want the address of such an argument.
template <class T>
inline constexpr bool is_object = !cuda::std::is_scalar_v<T>;
template <class T, size_t... Extents>
inline constexpr bool is_object<local_accessor<T, Extents...>> = false;

struct callable_binder {
#ifdef __CUDACC__
  template <class Action, class Callable, class H, class... Args>
  ECHELON_STEP static auto bind(Action action, const Callable& callable, launch_request& request,
                                const H& h, Args&&... args) {
    // One kernel serves `cover`, `per_block` and `grid_dims`.
    using settled = typename hierarchy_traits<H>::settled;
    using parameters =
        decltype(detail::entry_parameters<Callable, settled, cuda::std::decay_t<Args>...>());
    return converted<Action, Callable, settled>(parameters{}, action, callable, request, h,
                                                static_cast<Args&&>(args)...);
  }

 private:
  template <class Action, class Callable, class H, class Given, class... Params>
  ECHELON_STEP static auto converted(tag_list<Params...>, Action action,
                                     [[maybe_unused]] const Callable& callable,
                                     launch_request& request, [[maybe_unused]] const Given& h,
                                     as_declared<Params>... values) {
    using name = typename shape_name<H>::type;
    constexpr bool objects = (is_object<Params> || ...);
    constexpr u64 storage = storage_bytes<supplied_to<Callable, H, Params...>>;
    request.storage_bytes = storage;
    if constexpr (!objects && is_stateless<Callable, H>)
      return through<Callable>(
          reinterpret_cast<const void*>(&entry<Callable, name, storage, Params...>), action,
          request, values...);
    else if constexpr (!objects)
      return through<Callable>(
          reinterpret_cast<const void*>(&stateful_entry<Callable, name, storage, Params...>),
          action, request, callable, static_cast<const H&>(h), values...);
#ifdef __NVCC__
    else if constexpr (restricts<Callable> && !has_no_pointer<Params...>)
      return through<Callable>(
          reinterpret_cast<const void*>(
              &restricted_entry_with_objects<Callable, name, storage, Params...>),
          action, request, values..., detail::pointer_in(values)..., callable,
          static_cast<const H&>(h));
#endif
    else if constexpr (is_stateless<Callable, H>)
      return through<Callable>(
          reinterpret_cast<const void*>(&entry_with_objects<Callable, name, storage, Params...>),
          action, request, values...);
    else
      return through<Callable>(
          reinterpret_cast<const void*>(
              &stateful_entry_with_objects<Callable, name, storage, Params...>),
          action, request, callable, static_cast<const H&>(h), values...);
  }

  template <class Callable, class Action, class... Params>
  static auto through(const void* symbol, Action action, launch_request& request,
                      Params&&... values) {
    return detail::pass(action, compiled_kernel(symbol, signature_naming<Callable>()), request,
                        values...);
  }
#else
  template <class Action, class Callable, class... Rest>
  static auto bind(Action, const Callable&, const Rest&...) {
    static_assert(sizeof(Callable) == 0, "echelon: only a CUDA compiler can launch a callable");
  }
#endif
};

template <class Kernel>
concept function_like = cuda::std::is_function_v<cuda::std::remove_pointer_t<Kernel>>;

template <class Kernel>
struct binder_for {
  using type = cuda::std::conditional_t<function_like<Kernel>, function_binder, callable_binder>;
};

/// Run-time kernels name their own.
template <class Kernel>
  requires requires { typename Kernel::echelon_binder; }
struct binder_for<Kernel> {
  using type = typename Kernel::echelon_binder;
};

template <class Action, class H, class Kernel, class... Args>
ECHELON_STEP auto bind_launch(Action action, launch_request& request, const H& h,
                              const Kernel& kernel, Args&&... args) {
  return binder_for<Kernel>::type::bind(
      action, kernel, request, h,
      detail::kernel_form(request.stream, static_cast<Args&&>(args))...);
}

}  // namespace echelon::ECHELON_DETAIL
