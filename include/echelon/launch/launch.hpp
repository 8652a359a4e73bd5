#pragma once

#include <echelon/launch/binding.hpp>
#include <echelon/launch/stream.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

// An action is a template argument of each step to the kernel, so none of those is joined either.
struct ECHELON_PER_BINARY submit_action {
  void operator()(kernel_state& kernel, const launch_request& request, void** arguments) const {
    submit(kernel, request, arguments);
  }
};

struct ECHELON_PER_BINARY prepare_action {
  void operator()(kernel_state& kernel, const launch_request& request, void**) const {
    prepare_request(kernel, request);
  }
};

template <class H, class Kernel, class... Args>
ECHELON_PER_BINARY ECHELON_STEP void launch_complete(CUstream stream, const H& h,
                                                     const launch_options& options,
                                                     const Kernel& kernel, Args&&... args) {
  if constexpr (launchable<H>) {
    const launch_shape shape = detail::shape_of(h);
    if (shape.empty()) return skip_launch();
    launch_request request = detail::make_request(stream, shape, options);

    binder_for<Kernel, H, Args...>::type::bind(
        submit_action{}, kernel, request, h,
        detail::kernel_form(stream, static_cast<Args&&>(args))...);
  }
}

template <class Config, class Kernel, class... Args>
ECHELON_PER_BINARY ECHELON_STEP void launch_any(CUstream stream, const Config& config,
                                                const Kernel& kernel, Args&&... args) {
  const auto& complete = detail::with_defaults(config, kernel);
  detail::launch_complete(stream, detail::hierarchy_of(complete), detail::options_of(complete),
                          kernel, static_cast<Args&&>(args)...);
}

/// A hierarchy with no grid gets the type of grid that `fill_device` gives it.
template <class H>
constexpr decltype(auto) with_grid(const H& h, [[maybe_unused]] u32 extent) {
  if constexpr (has_level<grid_level, H>)
    return h;
  else
    return h & echelon::grid_dims(extent);
}

/// Runs `action` on the kernel that a launch would run.
template <class Action, class Config, class Kernel, class... Args>
auto examine(Action action, CUstream stream, const Config& config, const Kernel& kernel,
             Args&&... args) {
  const auto& complete = detail::with_defaults(config, kernel);
  const auto& given = detail::hierarchy_of(complete);
  const auto& h = detail::with_grid(given, 1);
  using H = cuda::std::remove_cvref_t<decltype(h)>;
  static_assert(launchable<H>);
  launch_request request =
      detail::make_request(stream, detail::shape_of(h), detail::options_of(complete));
  return binder_for<Kernel, H, Args...>::type::bind(
      action, kernel, request, h, detail::kernel_form(stream, static_cast<Args&&>(args))...);
}

/// Takes a name that stands for several functions.
struct unresolved_kernel {
  unresolved_kernel(...);  // NOLINT(*-variadic-*): nothing else takes such a name
};

template <class Config>
auto explain_unresolved() {  // `auto`, so that this error comes first
  static_assert(sizeof(Config) == 0,
                "echelon: name one kernel. Give a template its arguments, as in scale<float>, and "
                "cast an overloaded one, as in static_cast<void (*)(float*)>(scale)");
}

/// nvcc prints this name when device code calls `launch`.
struct launch_is_for_the_host_so_write_chevrons_in_device_code;

}  // namespace ECHELON_DETAIL

/// Launches a callable or a `jit` kernel on the device of `stream`, a `cudaStream_t` or a
/// `cuda::stream_ref`. `config` is a hierarchy or a `kernel_config`. A callable gets the hierarchy
/// first. An empty grid launches nothing. Throws `launch_error` if the launch is refused.
template <detail::config_like Config, class Kernel, class... Args,
          class = detail::launch_is_for_the_host_so_write_chevrons_in_device_code>
  requires(!detail::function_like<Kernel>)
ECHELON_PER_BINARY ECHELON_STEP void launch(detail::any_stream stream, const Config& config,
                                            const Kernel& kernel, Args&&... args) {
  // With nothing to add, there are fewer steps to compile.
  if constexpr (detail::hierarchy_value<Config> && !detail::has_default_config<Kernel>)
    detail::launch_complete(stream.handle, config, detail::no_options, kernel,
                            static_cast<Args&&>(args)...);
  else
    detail::launch_any(stream.handle, config, kernel, static_cast<Args&&>(args)...);
}

/// Launches a `__global__` function on the device of `stream`, with the shape and options of
/// `config`. The arguments convert as in a normal call. An empty grid launches nothing. Throws
/// `launch_error` if the launch is refused.
template <detail::config_like Config, class... Params,
          class = detail::launch_is_for_the_host_so_write_chevrons_in_device_code>
  requires(!detail::takes_hierarchy<Params...> && !detail::any_has_kernel_form<Params...>)
ECHELON_PER_BINARY void launch(detail::any_stream stream, const Config& config,
                               void (*kernel)(Params...), detail::as_declared<Params>... args) {
  detail::launch_any(stream.handle, config, kernel, args...);
}

/// The same, for a `__global__` function whose first parameter receives the hierarchy. `args` are
/// its other parameters.
template <detail::config_like Config, detail::hierarchy_value H, class... Params,
          class = detail::launch_is_for_the_host_so_write_chevrons_in_device_code>
  requires(!detail::any_has_kernel_form<Params...>)
ECHELON_PER_BINARY void launch(detail::any_stream stream, const Config& config,
                               void (*kernel)(H, Params...), detail::as_declared<Params>... args) {
  detail::launch_any(stream.handle, config, kernel, args...);
}

/// The same, where an argument has a `to_kernel_argument`, whose result the kernel gets. It also
/// explains a wrong number of arguments.
template <detail::config_like Config, class... Params, class... Args>
  requires(detail::any_has_kernel_form<Args..., Params...> ||
           sizeof...(Args) != detail::parameter_list<Params...>::arguments)
ECHELON_PER_BINARY void launch(detail::any_stream stream, const Config& config,
                               void (*kernel)(Params...), Args&&... args) {
  detail::launch_any(stream.handle, config, kernel, static_cast<Args&&>(args)...);
}

/// Explains a kernel whose type cannot be deduced.
template <detail::config_like Config, class Kernel = detail::unresolved_kernel>
  requires cuda::std::is_same_v<Kernel, detail::unresolved_kernel>
auto launch(detail::any_stream, const Config&, Kernel, ...) {  // NOLINT(*-variadic-*): matches last
  detail::explain_unresolved<Config>();
}

#if defined(__CUDA__) && defined(__cpp_deleted_function)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"
/// Explains any other call under clang. A `__device__` overload would win in every lambda.
__host__ __device__ void launch(detail::any_stream, ...) =  // NOLINT(*-variadic-*): matches last
    delete (
        "echelon: launch takes a stream, a hierarchy, a kernel, and arguments that convert to "
        "its parameters. It is for the host, so write chevrons in device code");
#pragma clang diagnostic pop
#endif

/// Does all that `launch` would but launch: loads the kernel, checks the request and opts in to
/// large shared memory and clusters. Only the types and accessor sizes of `args` matter. Throws
/// `launch_error` if the launch would be refused.
template <detail::config_like Config, class Kernel, class... Args>
ECHELON_PER_BINARY void prepare(detail::any_stream stream, const Config& config,
                                const Kernel& kernel, Args&&... args) {
  detail::examine(detail::prepare_action{}, stream.handle, config, kernel,
                  static_cast<Args&&>(args)...);
}

}  // namespace echelon
