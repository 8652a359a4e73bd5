#pragma once

#include <echelon/jit/compile_owner.hpp>
#include <echelon/jit/object_code.hpp>
#include <echelon/launch/launch.hpp>
#include <future>

// GCC 14 crashes on a file that has this from both a module and its own `<future>`.
#if defined(__cpp_modules) && !defined(__clang__)
extern template std::exception_ptr std::make_exception_ptr(std::future_error) noexcept;
#endif

namespace echelon::ECHELON_DETAIL {

class specialization_state;
class template_state;

/// All that tells one compiled form of a functor from another. In `types`, the hierarchy comes
/// first.
struct specialization_key {
  const type_description* types;
  u64 variant;
  coordinates<u32> cluster;
  coordinates<u32> block;
  /// Of the stream's device, where the devices differ in that.
  int architecture = 0;

  bool operator==(const specialization_key&) const = default;
};

/// What a launch, or a question about one, can do if its code is not ready.
struct code_use {
  bool launches;
  bool is_recorded;
  /// Its bit of the request's `fallen_back`. It is 0 with no fallback.
  u32 fallback_bit;
  /// Gives the binary that asks for a compile. Null if it must wait for that.
  compile_owner& (*owner)();
};

/// Also sets the request's `storage_bytes` and `roles`, which only the compiled code knows. Null
/// if it has fallen back, or if a recording goes on without the kernel.
kernel_state* specialized_kernel(specialization_state& state, const specialization_key& key,
                                 size_t type_count, launch_request& request, code_use use);
jit::object_code specialized_code(specialization_state& state, const specialization_key& key,
                                  size_t type_count, const launch_request& request);
std::shared_future<jit::object_code> specialized_future(compile_owner& owner,
                                                        specialization_state& state,
                                                        const specialization_key& key,
                                                        size_t type_count,
                                                        const launch_request& request);

template <class T>
void keep_promise(std::promise<T>& promise, auto make) {
  try {
    promise.set_value(make());
  } catch (...) {
    promise.set_exception(std::current_exception());
  }
}

/// Stands on the host for a level that is static in the kernel. Neither stores anything, so the two
/// hierarchies have one layout.
template <class Level>
using static_placeholder = level_dimensions<Level, dimensions<u32, 1, 1, 1>>;

template <class Dims>
auto kernel_level(const Dims& dims) {
  using level = typename Dims::level_type;
  if constexpr (height<level> != block_height && height<level> != cluster_height) {
    return dims;
  } else if constexpr (std::is_same_v<Dims, plain_level<Dims>>) {
    return static_placeholder<level>{};
  } else {
    static_assert(extents_traits<typename Dims::extents_type>::dynamic_axes == 0,
                  "echelon: specialize cannot make the extents of a type derived from "
                  "level_dimensions static; use block_dims and cluster_dims");
    return dims;
  }
}

template <class Unit, class... Dims>
auto kernel_hierarchy(const hierarchy_dimensions<Unit, Dims...>& h) {
  return hierarchy_dimensions<Unit, decltype(detail::kernel_level(
                                        h.level(typename Dims::level_type{})))...>(
      detail::kernel_level(h.level(typename Dims::level_type{}))...);
}

template <class Level, class H>
coordinates<u32> own_extents([[maybe_unused]] const H& h) {
  if constexpr (has_level<Level, H>) {
    return detail::extents_between<u32, height<Level> - 1, height<Level>>(&h);
  } else {
    return {0, 0, 0};
  }
}

template <class H, class... Args>
decltype(auto) specialize_for(auto find, specialization_state& state, launch_request& request,
                              const H& h, Args&... args) {
  using in_kernel = decltype(detail::kernel_hierarchy(h));
  const auto find_for = [&](type_list types, u64 variant) {
    return find(state,
                specialization_key{types.data(), variant, own_extents<cluster_level>(h),
                                   own_extents<block_level>(h)},
                types.size(), request);
  };
  if constexpr (is_list<Args...>) {
    const list_access::described found =
        list_access::describe(args..., describe_types<in_kernel>());
    return find_for(found.types, found.variant);
  } else {
    return find_for(describe_types<in_kernel, std::decay_t<Args>...>(),
                    accessor_variant::of(args...));
  }
}

template <class Fallback>
struct specialization_binder;

/// A fallback may have one of its own.
template <class Fallback>
inline constexpr u32 bit_over = std::is_void_v<Fallback> ? 0 : 1;
template <class Next>
inline constexpr u32 bit_over<specialization_binder<Next>> =
    std::is_void_v<Next> ? 1 : 2 * bit_over<Next>;

/// `Fallback` is the binder of the kernel's `fallback_`, if it has one.
template <class Fallback>
struct specialization_binder {
  template <class Action, class Kernel, class H, class... Args>
  static auto bind(Action action, const Kernel& kernel, launch_request& request, const H& h,
                   Args&&... args) {
    const auto find = [](auto&&... asked) {
      code_use use{Action::launches, Action::is_recorded, bit_over<Fallback>, nullptr};
      if constexpr (!std::is_void_v<Fallback> && Action::may_fall_back) use.owner = this_binary;
      return detail::specialized_kernel(asked..., use);
    };
    kernel_state* const found = detail::specialize_for(find, *kernel.state_, request, h, args...);
    if constexpr (!std::is_void_v<Fallback>) {
      if ((request.fallen_back & bit_over<Fallback>) != 0)
        return Fallback::bind(action, kernel.fallback_, request, h, static_cast<Args&&>(args)...);
    }
    if constexpr (Action::is_recorded) {
      if (found == nullptr) return action.empty();
    }
    auto in_kernel = detail::kernel_hierarchy(h);
    if constexpr (is_list<Args...>) {
      return list_access::pass(action, *found, request, &in_kernel, args...);
    } else {
      return detail::pass(action, *found, request, in_kernel,
                          std::decay_t<Args>(static_cast<Args&&>(args))...);
    }
  }
};

/// Stands for a specialisation in a launch that ends where its code is found. It is its own binder.
template <class Find>
struct code_search {
  using echelon_binder = code_search;
  Find find;
  specialization_state* state;

  template <class Action, class H, class... Args>
  static auto bind(Action, const code_search& search, launch_request& request, const H& h,
                   Args&&... args) {
    request.stream = nullptr;  // which asks for the device in use without starting it
    return detail::specialize_for(search.find, *search.state, request, h, args...);
  }
};

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// A functor in a program's source, for `launch`. It is compiled once for each block, cluster and
/// list of argument types that it meets. Copies share what has been compiled.
///
/// - Arguments, `shared_storage` and the functor's settings work as they do ahead of time. For a
///   TMA descriptor, include `<cuda.h>`. Mark a `default_config()` `__host__ __device__`, since
///   NVRTC refuses host functions.
/// - The source is compiled as C++20. Warnings about its headers are only in the first shape's log.
///   After an edit to a header, only new shapes get the new code, until `specialize` is called
///   again.
/// - NVRTC checks that each argument's type has the host's size and alignment and, for an
///   aggregate, the same kinds of members in order. After the first 1,023 values, it sees only the
///   first value of each member.
/// - From NVRTC 12.8, a program's shapes share a precompiled header. The process keeps up to four
///   and each worker one, and each takes about 90 MB of the temporary folder until the process
///   ends. With less than 512 MiB free there, each shape compiles in full.
/// - A program that includes none of the toolkit's headers itself, and mentions no `half`,
///   `bfloat16` or smaller float, is compiled with `CCCL_DISABLE_FP16_SUPPORT`, which is quicker.
class specialization {
 public:
  using echelon_binder = detail::specialization_binder<void>;

  /// A copy shares the source. There is no move, which would leave one with none.
  specialization(const specialization&) = default;
  specialization& operator=(const specialization&) = default;
  ~specialization() = default;

  /// The code that a launch with these arguments runs. The grid is optional, and with `arch` set
  /// so is the GPU. Throws `error` for a shape that no launch could have, and `compile_error` if
  /// NVRTC refuses the code.
  template <any_config Config, class... Args>
  object_code compile(const Config& config, Args&&... args) const {
    return ask(detail::specialized_code, config, static_cast<Args&&>(args)...);
  }

  /// `compile`, in a worker process. The future throws what `compile` would. It may be dropped: a
  /// launch of that shape finds the code, or waits for it.
  template <any_config Config, class... Args>
  ECHELON_PER_BINARY std::shared_future<object_code> compile_async(const Config& config,
                                                                   Args&&... args) const {
    const auto start = [](auto&&... asked) {
      return detail::specialized_future(detail::this_binary(), asked...);
    };
    return ask(start, config, static_cast<Args&&>(args)...);
  }

 private:
  template <class>
  friend struct detail::specialization_binder;
  friend detail::template_state;
  friend class program;

  template <class Find, class Config, class... Args>
  auto ask(Find find, const Config& config, Args&&... args) const {
    return detail::carry_out(detail::question<detail::prepare_request>{CU_STREAM_LEGACY}, config,
                             detail::code_search<Find>{find, state_.get()},
                             static_cast<Args&&>(args)...);
  }

  explicit specialization(std::shared_ptr<detail::specialization_state> state)
      : state_(std::move(state)) {}

  std::shared_ptr<detail::specialization_state> state_;
};

}  // namespace echelon::jit::inline ECHELON_RELEASE
