#pragma once

#include <echelon/jit/arguments.hpp>
#include <memory>

namespace echelon::ECHELON_DETAIL {

class loaded_kernel;

/// Whether the recording that this thread is in goes on without the kernel, as its code is not
/// ready.
bool is_awaited(loaded_kernel& kernel);

struct checked_call {
  kernel_state* kernel;
  bool takes_hierarchy;
  /// For `convert_numbers`. Null if a list has nothing for it.
  const char* conversions = nullptr;
};

/// Throws unless `types` suit the kernel's parameters. With `offers_hierarchy` the first is the
/// launch's hierarchy, which the kernel may not want. Each list of types is checked once.
checked_call check_call(loaded_kernel& kernel, const launch_request& request, type_list types,
                        u64 variant, bool offers_hierarchy);

/// The same for a list, after the `hierarchy` that is on offer. `signature` is the kernel's, if the
/// user stated one.
checked_call check_list(loaded_kernel& kernel, const launch_request& request, type_list hierarchy,
                        const jit::arguments& list, type_list signature);

CUkernel native_kernel(loaded_kernel& kernel);

template <class Action, class H>
auto bind_list(Action action, loaded_kernel& kernel, launch_request& request, H h,
               const jit::arguments& list, type_list signature) {
  if constexpr (Action::is_recorded) {
    if (is_awaited(kernel)) return action.empty();
  }
  const checked_call call = check_list(kernel, request, describe_types<H>(), list, signature);
  return list_access::pass(action, *call.kernel, request, call.takes_hierarchy ? &h : nullptr, list,
                           call.conversions);
}

template <class Signature>
struct loaded_binder {
  static_assert(std::is_void_v<Signature>,
                "echelon: a kernel's signature is a function type that returns void, as in "
                "void(float*, int)");

  template <class Action, class Kernel, class H, class... Args>
  static auto bind(Action action, const Kernel& kernel, launch_request& request, const H& h,
                   Args... args) {
    if constexpr (Action::is_recorded) {
      if (is_awaited(*kernel.state_)) return action.empty();
    }
    typename hierarchy_traits<H>::settled settled = h;
    const checked_call call =
        check_call(*kernel.state_, request, describe_types<decltype(settled), Args...>(),
                   accessor_variant::of(args...), true);
    return call.takes_hierarchy ? detail::pass(action, *call.kernel, request, settled, args...)
                                : detail::pass(action, *call.kernel, request, args...);
  }

  template <class Action, class Kernel, class H>
  static auto bind(Action action, const Kernel& kernel, launch_request& request, const H& h,
                   const jit::arguments& list) {
    const typename hierarchy_traits<H>::settled settled = h;
    return detail::bind_list(action, *kernel.state_, request, settled, list, {});
  }
};

template <class... Params>
struct loaded_binder<void(Params...)> {
  static type_list parameters() { return describe_types<Params...>(); }

  template <class Action, class Kernel, class H, class... Args>
  static auto bind(Action action, const Kernel& kernel, launch_request& request, const H& h,
                   Args&&... args) {
    if constexpr (Action::is_recorded) {
      if (is_awaited(*kernel.state_)) return action.empty();
    }
    const checked_call call = check_call(*kernel.state_, request, parameters(), 0, false);
    if constexpr (!is_list<Args...>) {
      return parameter_list<Params...>::bind(action, *call.kernel, request, h,
                                             static_cast<Args&&>(args)...);
    } else if constexpr (takes_hierarchy<Params...>) {
      const std::remove_cv_t<typename first_of<tag_list<Params...>>::type> converted = h;
      return detail::bind_list(action, *kernel.state_, request, converted, args..., parameters());
    } else {
      return detail::bind_list(action, *kernel.state_, request, h, args..., parameters());
    }
  }
};

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// A kernel for `launch`, which keeps its code alive. With a `Signature`, arguments convert as in a
/// normal call. Without one, their number, sizes and kinds must match the parameters.
///
/// - Where the symbol or `typed_kernel` gives the types, the numbers that pointers point to and the
///   hierarchy's type must match too. A pointer to bytes, `void` or a struct suits any.
/// - An `extern "C"` symbol shows no types, so such a kernel gets the hierarchy only with a
///   signature or from `typed_kernel`. An accessor of a pointer's size needs one too, if the code
///   is a cubin from elsewhere or from LTO-IR.
/// - An argument is copied as bytes, so its type has no destructor and no virtual function.
/// - Dropping the last copy never waits for the GPU and never ends a capture. The code is unloaded
///   when echelon next loads other code. The driver then waits for work on each GPU that had it.
template <class Signature = void>
class kernel {
 public:
  using echelon_binder = detail::loaded_binder<Signature>;

  /// A copy shares the code. There is no move, which would leave one with none.
  kernel(const kernel&) = default;
  kernel& operator=(const kernel&) = default;
  ~kernel() = default;

  /// Loads it. The handle belongs to no context, and is valid while a copy of this lives.
  [[nodiscard]] CUkernel native_handle() const { return detail::native_kernel(*state_); }

 private:
  friend echelon_binder;
  friend class object_code;
  friend class program;

  explicit kernel(std::shared_ptr<detail::loaded_kernel> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::loaded_kernel> state_;
};

}  // namespace echelon::jit::inline ECHELON_RELEASE
