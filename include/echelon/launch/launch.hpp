#pragma once

#include <echelon/launch/binding.hpp>
#include <echelon/launch/resident.hpp>
#include <echelon/launch/stream.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

// An action is where a launch's way ends. It has a `stream`, and is called as `deliver` does. One
// that `launches` has `empty()` for an empty grid, and `link` for its `linked` arguments. One that
// `is_recorded` can do without code that is not ready. One that `may_fall_back` is asked anew for
// each launch, so it need not wait for better code. It is a template argument of each step to the
// kernel, so none of those is joined with another binary's either.

struct ECHELON_PER_BINARY submit_action {
  static constexpr bool launches = true;
  static constexpr bool is_recorded = false;
  static constexpr bool may_fall_back = true;
  CUstream stream;

  static void empty() { skip_launch(); }
  void link(const linked_call& call) const { link_on_stream(stream, call); }
  void operator()(kernel_state& kernel, const launch_request& request, void** arguments,
                  const argument_size*) const {
    submit(kernel, request, arguments);
  }
};

template <auto Ask>
struct ECHELON_PER_BINARY question {
  static constexpr bool launches = false;
  static constexpr bool is_recorded = false;
  static constexpr bool may_fall_back = false;
  CUstream stream;

  auto operator()(kernel_state& kernel, const launch_request& request, void**,
                  const argument_size*) const {
    return Ask(kernel, request);
  }
};

/// `forms` are what the kernel gets for `Args`.
template <class... Args, class Action, class H, class Kernel, class... Forms>
auto bind_resident(Action action, const H& h, const launch_options& options, const Kernel& kernel,
                   Forms&&... forms) {
  using binder = typename binder_for<Kernel, H, Args...>::type;
  auto cut = detail::with_cut_grid(h, 1);
  launch_request request = detail::make_request(action.stream, detail::shape_of(cut), options);
  if constexpr (Action::launches) {
    const room_question<Action> ask{action.stream};
    cut = detail::with_cut_grid(h, binder::bind(ask, kernel, request, cut, forms...));
    // The grid suits only the code that it was cut for.
    const u32 fallen_back = request.fallen_back;
    request = detail::make_request(action.stream, detail::shape_of(cut), options);
    request.fallen_back = fallen_back;
  }
  return binder::bind(action, kernel, request, cut, static_cast<Forms&&>(forms)...);
}

template <class Action, class H, class Kernel, class... Args>
ECHELON_STEP auto carry_out_complete(Action action, const H& h, const launch_options& options,
                                     const Kernel& kernel, Args&&... args) {
  if constexpr (launchable<H>) {
    const launch_shape shape = detail::shape_of(h);
    if constexpr (Action::launches) {
      if (shape.empty()) {
        (detail::skip_argument(action, args, true), ...);
        (detail::skip_argument(action, args, false), ...);
        return action.empty();
      }
    }
    if constexpr (hierarchy_traits<H>::is_resident) {
      return detail::bind_resident<Args...>(
          action, h, options, kernel,
          detail::kernel_form(action.stream, static_cast<Args&&>(args))...);
    } else {
      launch_request request = detail::make_request(action.stream, shape, options);
      return binder_for<Kernel, H, Args...>::type::bind(
          action, kernel, request, h,
          detail::kernel_form(action.stream, static_cast<Args&&>(args))...);
    }
  }
}

/// A hierarchy with no grid gets the type of grid that `fill_device` gives it.
template <bool Optional = true, class H>
ECHELON_STEP constexpr decltype(auto) with_grid(const H& h, [[maybe_unused]] u32 extent) {
  if constexpr (!Optional || has_level<grid_level, H>)
    return h;
  else
    return h & echelon::grid_dims(extent);
}

/// The way of every launch, and of every question about one, which needs no grid.
template <class Action, class Config, class Kernel, class... Args>
ECHELON_STEP auto carry_out(Action action, const Config& config, const Kernel& kernel,
                            Args&&... args) {
  // With nothing to add, there are fewer steps to compile.
  if constexpr (Action::launches && hierarchy_value<Config> && !has_default_config<Kernel>) {
    return detail::carry_out_complete(action, config, no_options, kernel,
                                      static_cast<Args&&>(args)...);
  } else {
    const auto& complete = detail::with_defaults(config, kernel);
    return detail::carry_out_complete(
        action, detail::with_grid<!Action::launches>(detail::hierarchy_of(complete), 1),
        detail::options_of(complete), kernel, static_cast<Args&&>(args)...);
  }
}

inline CUstream null_stream(u64 number) {
  if (number != 0) refuse_value({"a stream that is written as a number", 0, 0}, false, number);
  return nullptr;
}

/// A stream, or a place of a later layer that names its own action.
template <class To>
concept destination = requires { typename To::echelon_action; } || cuda::std::is_integral_v<To> ||
                      cuda::std::is_constructible_v<any_stream, const To&>;

template <class Stream, class To>
ECHELON_PER_BINARY ECHELON_STEP auto action_at(const To& to) {
  if constexpr (requires { typename To::echelon_action; })
    return typename To::echelon_action(to);
  else if constexpr (cuda::std::is_integral_v<To>)  // 0 and NULL
    return submit_action{Stream(null_stream(static_cast<u64>(to))).handle};
  else
    return submit_action{Stream(to).handle};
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

// `Stream` tells apart the files whose null streams differ.
#define ECHELON_DESTINATION                                     \
  detail::destination To = CUstream, class Stream = any_stream, \
                      class = detail::launch_is_for_the_host_so_write_chevrons_in_device_code

/// Launches a callable or a `jit` kernel. `to` is a `cudaStream_t` or a `cuda::stream_ref`. Or it
/// is a `graph::recorder` or `graph::position`, which copies the arguments, and then the result is
/// a `graph::node`. `config` is a hierarchy or a `kernel_config`. A callable gets the hierarchy
/// first. An empty grid launches nothing. Throws `launch_error` if the launch is refused.
///
/// It may be a thread's first CUDA call. It works after `cudaDeviceReset` and on a stream of
/// another context, and leaves the caller's context as it was. A captured graph keeps a run-time
/// kernel loaded. If earlier work on the device has faulted, it throws a plain `cuda_error`.
template <any_config Config, class Kernel, class... Args, ECHELON_DESTINATION>
  requires(!detail::function_like<Kernel>)
ECHELON_PER_BINARY ECHELON_STEP auto launch(const To& to, const Config& config,
                                            const Kernel& kernel, Args&&... args) {
  return detail::carry_out(detail::action_at<Stream>(to), config, kernel,
                           static_cast<Args&&>(args)...);
}

/// The same for a `__global__` function. The arguments convert as in a normal call.
///
/// A `T&` parameter gets the object's address, as with `<<<>>>`, so that object is in managed or
/// device memory. A kernel with `__block_size__` runs the hierarchy's shape or is refused. That is
/// checked at each launch, which is slower, as is a cooperative launch with `shared_carveout`.
template <any_config Config, class... Params, ECHELON_DESTINATION>
  requires(!detail::takes_hierarchy<Params...> && !detail::any_has_kernel_form<Params...>)
ECHELON_PER_BINARY auto launch(const To& to, const Config& config, void (*kernel)(Params...),
                               detail::argument_for<Params>... args) {
  return detail::carry_out(detail::action_at<Stream>(to), config, kernel, args...);
}

/// The same, for a `__global__` function whose first parameter receives the hierarchy. `args` are
/// its other parameters.
template <any_config Config, detail::hierarchy_value H, class... Params, ECHELON_DESTINATION>
  requires(!detail::any_has_kernel_form<Params...>)
ECHELON_PER_BINARY auto launch(const To& to, const Config& config, void (*kernel)(H, Params...),
                               detail::argument_for<Params>... args) {
  return detail::carry_out(detail::action_at<Stream>(to), config, kernel, args...);
}

/// The same, where an argument has a `to_kernel_argument`, whose result the kernel gets. It also
/// explains a wrong number of arguments.
template <any_config Config, class... Params, class... Args, ECHELON_DESTINATION>
  requires(detail::any_has_kernel_form<Args..., Params...> ||
           sizeof...(Args) != detail::parameter_list<Params...>::arguments)
ECHELON_PER_BINARY auto launch(const To& to, const Config& config, void (*kernel)(Params...),
                               Args&&... args) {
  return detail::carry_out(detail::action_at<Stream>(to), config, kernel,
                           static_cast<Args&&>(args)...);
}

#undef ECHELON_DESTINATION

/// Explains a kernel whose type cannot be deduced.
template <detail::destination To, any_config Config, class Kernel = detail::unresolved_kernel>
  requires cuda::std::is_same_v<Kernel, detail::unresolved_kernel>
auto launch(const To&, const Config&, Kernel, ...) {  // NOLINT(*-variadic-*): matches last
  detail::explain_unresolved<Config>();
}

#if defined(__CUDA__) && defined(__cpp_deleted_function)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"
/// Explains any other call under clang. A `__device__` overload would win in every lambda.
__host__ __device__ void launch(any_stream, ...) =  // NOLINT(*-variadic-*): matches last
    delete (
        "echelon: launch takes a stream, a hierarchy, a kernel, and arguments that convert to "
        "its parameters. It is for the host, so write chevrons in device code");
#pragma clang diagnostic pop
#endif

/// Does all that `launch` would but launch: loads the kernel, checks the request and opts in to
/// large shared memory and clusters. Only the types and accessor sizes of `args` matter. Throws
/// `launch_error` if the launch would be refused.
template <any_config Config, class Kernel, class... Args>
ECHELON_PER_BINARY void prepare(any_stream stream, const Config& config, const Kernel& kernel,
                                Args&&... args) {
  detail::carry_out(detail::question<detail::prepare_request>{stream.handle}, config, kernel,
                    static_cast<Args&&>(args)...);
}

}  // namespace echelon
