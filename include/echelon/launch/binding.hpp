#pragma once

// Turns a kernel and its arguments into what the driver takes. Each kind of kernel has a binder,
// whose `bind` ends in `action(kernel_state&, const launch_request&, void** arguments)`.

#include <echelon/launch/config.hpp>
#include <echelon/launch/entry.hpp>
#include <echelon/launch/request.hpp>
#include <echelon/local_accessor.hpp>

namespace echelon::detail {

template <class H>
launch_request make_request(CUstream stream, const H& h, const launch_options& options) {
  return {stream, detail::shape_of(h), &options, options.shared_bytes.value_or(0)};
}

/// Places the accessors among `values`, which are the kernel's parameters exactly.
template <class Action, class... Params>
auto pass(Action action, kernel_state& kernel, launch_request& request, Params&... values) {
  shared_layout layout(request.shared_bytes);
  (accessor_placement::place(values, layout), ...);
  request.shared_bytes = layout.size();
  void* arguments[] = {const_cast<void*>(static_cast<const void*>(__builtin_addressof(values)))...,
                       nullptr};
  return action(kernel, request, arguments);
}

template <class... Params>
inline constexpr bool takes_hierarchy = false;
template <class First, class... Rest>
inline constexpr bool takes_hierarchy<First, Rest...> = hierarchy_value<First>;

/// Converts arguments to a kernel's parameters, as a normal call does.
template <class... Params>
struct parameter_list {
  static constexpr size_t arguments = sizeof...(Params) - (takes_hierarchy<Params...> ? 1 : 0);

  template <class Action>
  static auto converted(Action action, kernel_state& kernel, launch_request& request,
                        Params... values) {
    return detail::pass(action, kernel, request, values...);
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

struct callable_binder {
  template <class Action, class Callable, class H, class... Args>
  static auto bind(Action action, const Callable& callable, launch_request& request, const H& h,
                   Args... args) {
    const void* entry = nullptr;
#ifdef __CUDACC__
    if constexpr (block_threads<H> == dynamic) {
      entry = reinterpret_cast<const void*>(&unbounded_entry<Callable, H, Args...>);
    } else {
      entry = reinterpret_cast<const void*>(&bounded_entry<Callable, H, Args...>);
    }
#else
    static_assert(sizeof(Callable) == 0, "echelon: only a CUDA compiler can launch a callable");
#endif
    return detail::pass(action, compiled_kernel(entry, signature_naming<Callable>()), request, h,
                        callable, args...);
  }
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
auto bind_launch(Action action, launch_request& request, const H& h, const Kernel& kernel,
                 Args&&... args) {
  return binder_for<Kernel>::type::bind(action, kernel, request, h, static_cast<Args&&>(args)...);
}

}  // namespace echelon::detail
