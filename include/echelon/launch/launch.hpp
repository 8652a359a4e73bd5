#pragma once

#include <echelon/launch/binding.hpp>
#include <echelon/launch/stream.hpp>

namespace echelon {
namespace detail {

struct submit_action {
  void operator()(kernel_state& kernel, const launch_request& request, void** arguments) const {
    submit(kernel, request, arguments);
  }
};

struct prepare_action {
  void operator()(kernel_state& kernel, const launch_request& request, void**) const {
    prepare_request(kernel, request);
  }
};

template <class Config, class Kernel, class... Args>
void launch_any(CUstream stream, const Config& config, const Kernel& kernel, Args&&... args) {
  const auto& complete = detail::with_defaults(config, kernel);
  auto h = detail::hierarchy_of(complete);
  if constexpr (launchable<decltype(h)>()) {
    launch_request request = detail::make_request(stream, h, detail::options_of(complete));
    if (request.shape.empty()) return;
    detail::bind_launch(submit_action{}, request, h, kernel, static_cast<Args&&>(args)...);
  }
}

/// A hierarchy with no grid gets the type of grid that `fill_device` gives it.
template <class H>
constexpr auto with_grid(const H& h, [[maybe_unused]] u32 extent) {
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
  auto h = detail::with_grid(detail::hierarchy_of(complete), 1);
  static_assert(launchable<decltype(h)>());
  launch_request request = detail::make_request(stream, h, detail::options_of(complete));
  return detail::bind_launch(action, request, h, kernel, static_cast<Args&&>(args)...);
}

template <class T>
using as_declared = typename cuda::std::type_identity<T>::type;

}  // namespace detail

/// Launches a callable or a `jit` kernel on the device of `stream`, a `cudaStream_t` or a
/// `cuda::stream_ref`. `config` is a hierarchy or a `kernel_config`. A callable gets the hierarchy
/// first. An empty grid launches nothing. Throws `launch_error` if the launch is refused.
template <detail::config_like Config, class Kernel, class... Args>
  requires(!detail::function_like<Kernel>)
void launch(detail::any_stream stream, const Config& config, const Kernel& kernel, Args&&... args) {
  detail::launch_any(stream.handle, config, kernel, static_cast<Args&&>(args)...);
}

/// Launches a `__global__` function. The arguments convert as in a normal call.
template <detail::config_like Config, class... Params>
  requires(!detail::takes_hierarchy<Params...>)
void launch(detail::any_stream stream, const Config& config, void (*kernel)(Params...),
            detail::as_declared<Params>... args) {
  detail::launch_any(stream.handle, config, kernel, args...);
}

/// Launches a `__global__` function whose first parameter receives the hierarchy.
template <detail::config_like Config, detail::hierarchy_value H, class... Params>
void launch(detail::any_stream stream, const Config& config, void (*kernel)(H, Params...),
            detail::as_declared<Params>... args) {
  detail::launch_any(stream.handle, config, kernel, args...);
}

/// Explains a wrong number of arguments.
template <detail::config_like Config, class... Params, class... Args>
  requires(sizeof...(Args) != detail::parameter_list<Params...>::arguments)
void launch(detail::any_stream stream, const Config& config, void (*kernel)(Params...),
            Args&&... args) {
  detail::launch_any(stream.handle, config, kernel, args...);
}

/// Does all that `launch` would but launch: loads the kernel, checks the request and opts in to
/// large shared memory and clusters. Only the types and accessor sizes of `args` matter.
template <detail::config_like Config, class Kernel, class... Args>
void prepare(detail::any_stream stream, const Config& config, const Kernel& kernel,
             Args&&... args) {
  detail::examine(detail::prepare_action{}, stream.handle, config, kernel,
                  static_cast<Args&&>(args)...);
}

}  // namespace echelon
