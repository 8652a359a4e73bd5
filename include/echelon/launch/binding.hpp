#pragma once

// Turns a kernel and its arguments into what the driver takes. Each kind of kernel has a binder,
// whose `bind` ends in `action(kernel_state&, const launch_request&, void** arguments)`. The
// arguments end in a null. An action with a `copies_arguments` type also gets their sizes.

#include <echelon/launch/arguments.hpp>
#include <echelon/launch/config.hpp>
#include <echelon/launch/entry.hpp>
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
  if constexpr (requires { typename Action::copies_arguments; }) {
    const argument_size sizes[] = {
        {sizeof(Params), cuda::std::is_empty_v<cuda::std::remove_reference_t<Params>>}..., {}};
    return action(kernel, request, arguments, sizes);
  } else {
    return action(kernel, request, arguments);
  }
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
  template <class Action, class Given>
  ECHELON_STEP static auto bind(Action action, [[maybe_unused]] const Callable& callable,
                                launch_request& request, [[maybe_unused]] const Given& h,
                                Params... values) {
    using name = typename shape_name<H>::type;
    constexpr bool objects = (is_object<Params> || ...);
    constexpr u64 storage = storage_bytes<supplied_to<Callable, H, Params...>>;
    request.storage_bytes = storage;
    if constexpr (!objects && is_stateless<Callable, H>)
      return detail::pass_to_entry<Callable>(
          reinterpret_cast<const void*>(&entry<Callable, name, storage, Params...>), action,
          request, values...);
    else if constexpr (!objects)
      return detail::pass_to_entry<Callable>(
          reinterpret_cast<const void*>(&stateful_entry<Callable, name, storage, Params...>),
          action, request, callable, static_cast<const H&>(h), values...);
#ifdef __NVCC__
    else if constexpr (restricts<Callable> && !has_no_pointer<Params...>)
      return detail::pass_to_entry<Callable>(
          reinterpret_cast<const void*>(
              &restricted_entry_with_objects<Callable, name, storage, Params...>),
          action, request, values..., detail::pointer_in(values)..., callable,
          static_cast<const H&>(h));
#endif
    else if constexpr (is_stateless<Callable, H>)
      return detail::pass_to_entry<Callable>(
          reinterpret_cast<const void*>(&entry_with_objects<Callable, name, storage, Params...>),
          action, request, values...);
    else
      return detail::pass_to_entry<Callable>(
          reinterpret_cast<const void*>(
              &stateful_entry_with_objects<Callable, name, storage, Params...>),
          action, request, callable, static_cast<const H&>(h), values...);
  }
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

/// Run-time kernels name their own.
template <class Kernel, class H, class... Args>
  requires requires { typename Kernel::echelon_binder; }
struct binder_for<Kernel, H, Args...> {
  using type = typename Kernel::echelon_binder;
};

}  // namespace echelon::ECHELON_DETAIL
