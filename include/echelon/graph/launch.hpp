#pragma once

// `launch` into a graph. Each overload is the twin of one that takes a stream.

#include <echelon/graph/graph.hpp>
#include <echelon/launch/launch.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// Throws unless a step may be added there. Returns the run's stream.
CUstream begin_step(const graph::position& at);
graph::node record_empty(const graph::position& at);
graph::node record_launch(const graph::position& at, kernel_state& kernel,
                          const launch_request& request, void** arguments,
                          const argument_size* sizes);

struct ECHELON_PER_BINARY record_action {
  using copies_arguments = void;
  const graph::position* at;

  [[nodiscard]] graph::node empty() const { return record_empty(*at); }

  graph::node operator()(kernel_state& kernel, const launch_request& request, void** arguments,
                         const argument_size* sizes) const {
    return record_launch(*at, kernel, request, arguments, sizes);
  }
};

/// Runs `action` where a launch would go to the driver, or its `empty` where none would.
template <class Action, class Config, class Kernel, class... Args>
ECHELON_PER_BINARY auto instead_of_launch(Action action, CUstream stream, const Config& config,
                                          const Kernel& kernel, Args&&... args) {
  const auto& complete = detail::with_defaults(config, kernel);
  const auto& h = detail::hierarchy_of(complete);
  using H = cuda::std::remove_cvref_t<decltype(h)>;
  if constexpr (launchable<H>) {
    if (const launch_shape shape = detail::shape_of(h); !shape.empty()) {
      launch_request request = detail::make_request(stream, shape, detail::options_of(complete));
      return binder_for<Kernel, H, Args...>::type::bind(
          action, kernel, request, h, detail::kernel_form(stream, static_cast<Args&&>(args))...);
    }
  }
  return action.empty();
}

template <class... Launch>
ECHELON_PER_BINARY graph::node record_any(const graph::position& at, Launch&&... launch) {
  return detail::instead_of_launch(record_action{&at}, detail::begin_step(at),
                                   static_cast<Launch&&>(launch)...);
}

}  // namespace ECHELON_DETAIL

/// Adds a launch to the run of a `graph`, at a recorder or a position from its `after`. It takes
/// and refuses what a launch on a stream does, and copies the arguments.
template <detail::config_like Config, class Kernel, class... Args>
  requires(!detail::function_like<Kernel>)
ECHELON_PER_BINARY graph::node launch(const graph::position& at, const Config& config,
                                      const Kernel& kernel, Args&&... args) {
  return detail::record_any(at, config, kernel, static_cast<Args&&>(args)...);
}

/// Adds a `__global__` function.
template <detail::config_like Config, class... Params>
  requires(!detail::takes_hierarchy<Params...> && !detail::any_has_kernel_form<Params...>)
ECHELON_PER_BINARY graph::node launch(const graph::position& at, const Config& config,
                                      void (*kernel)(Params...),
                                      detail::as_declared<Params>... args) {
  return detail::record_any(at, config, kernel, args...);
}

/// Adds a `__global__` function whose first parameter receives the hierarchy.
template <detail::config_like Config, detail::hierarchy_value H, class... Params>
  requires(!detail::any_has_kernel_form<Params...>)
ECHELON_PER_BINARY graph::node launch(const graph::position& at, const Config& config,
                                      void (*kernel)(H, Params...),
                                      detail::as_declared<Params>... args) {
  return detail::record_any(at, config, kernel, args...);
}

/// Adds a `__global__` function where an argument has a `to_kernel_argument`.
template <detail::config_like Config, class... Params, class... Args>
  requires(detail::any_has_kernel_form<Args..., Params...> ||
           sizeof...(Args) != detail::parameter_list<Params...>::arguments)
ECHELON_PER_BINARY graph::node launch(const graph::position& at, const Config& config,
                                      void (*kernel)(Params...), Args&&... args) {
  return detail::record_any(at, config, kernel, static_cast<Args&&>(args)...);
}

/// Explains a kernel whose type cannot be deduced.
template <detail::config_like Config, class Kernel = detail::unresolved_kernel>
  requires cuda::std::is_same_v<Kernel, detail::unresolved_kernel>
auto launch(const graph::position&, const Config&, Kernel, ...) {  // NOLINT(*-variadic-*)
  detail::explain_unresolved<Config>();
}

}  // namespace echelon
