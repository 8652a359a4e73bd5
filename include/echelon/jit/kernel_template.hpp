#pragma once

#include <echelon/jit/specialization.hpp>
#include <echelon/jit/template_argument.hpp>

namespace echelon::jit::inline ECHELON_RELEASE {

/// What a `kernel_template` and its copies have done.
struct template_statistics {
  /// The launches that ran their own code.
  std::uint64_t specialized = 0;
  /// The launches that ran the fallback.
  std::uint64_t fallbacks = 0;
  /// The compiles that have begun in the background, and are not done.
  std::size_t pending = 0;
  /// How often a shape has failed.
  std::size_t failed = 0;
  /// The shapes that it keeps now.
  std::size_t shapes = 0;
  /// The most that it keeps.
  std::size_t capacity = 0;
};

}  // namespace echelon::jit::inline ECHELON_RELEASE

namespace echelon::ECHELON_DETAIL {

jit::specialization find_specialization(template_state& state, template_arguments values);
void wait_for_shapes(template_state& state);
jit::template_statistics statistics_of(template_state& state);

struct no_fallback {};

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

template <class Fallback>
class kernel_template;

/// What a `kernel_template` with a fallback gives: a specialisation whose launch does not wait for
/// the compiler.
template <class Fallback>
class specialization_or : public specialization {
 public:
  using echelon_fallback = Fallback;
  /// How a launch chooses between the two. It is for the library's own use.
  template <class Binder>
  using echelon_binder_over = detail::specialization_binder<Binder>;

  /// The fallback's, which serves both.
  [[nodiscard]] auto default_config() const
    requires detail::has_default_config<const Fallback>
  {
    return fallback_.default_config();
  }

 private:
  template <class>
  friend struct detail::specialization_binder;
  friend class kernel_template<Fallback>;

  specialization_or(const specialization& own, const Fallback& fallback)
      : specialization(own), fallback_(fallback) {}

  Fallback fallback_;
};

/// A functor template of a program, which keeps the specialisations that it was last asked for.
/// Copies share them, and any thread may use one. Compiles that have not begun end with the last.
///
/// Beyond its capacity, it drops the template arguments that it was asked for longest ago, and
/// gives up their compiles. Their code stays while a specialisation or a graph holds it, or it is
/// among the program's last 64 results. A shape that comes again is loaded from the cache. Neither
/// its end nor `exit` waits for pending compiles.
///
/// A shape fails if it does not compile, or if no launch could run its code, as with too much
/// `shared_storage`. It is not compiled again while it is kept. With a fallback, its error is
/// thrown once, and the launch that throws it launches nothing. With none, each launch throws it.
template <class Fallback = void>
class kernel_template {
 public:
  /// A copy shares the specialisations. There is no move, which would leave one with none.
  kernel_template(const kernel_template&) = default;
  kernel_template& operator=(const kernel_template&) = default;
  ~kernel_template() = default;

  /// What `program::specialize` gives for these arguments, at the cost of a lookup.
  template <class... Arguments>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): a static const member may have no address
  [[nodiscard]] auto operator()(Arguments... values) const {
    if constexpr (std::is_void_v<Fallback>)
      return detail::find_specialization(*state_, detail::listed(values...));
    else
      return specialization_or<Fallback>(
          detail::find_specialization(*state_, detail::listed(values...)), fallback_);
  }

  /// A copy with which a launch whose code is not ready starts the compile, and runs `fallback`.
  /// That is any kernel that takes the same arguments. A stream capture, a node of the user's own
  /// graph, a tuning and a question such as `prepare` wait for the code instead.
  ///
  /// So does a launch whose compile cannot run in a worker. Code that the cache has is used at
  /// once. The fallback gets the same config, to which its `default_config()` adds for both. It may
  /// be a specialisation, which its first launch then compiles.
  template <class Kernel>
  [[nodiscard]] kernel_template<std::decay_t<Kernel>> with_fallback(const Kernel& fallback) const {
    return {state_, fallback};
  }

  /// Waits for the compiles that have begun, and loads their code on the device in use. Throws the
  /// error of one that has failed, unless that has been thrown already.
  ///
  /// That includes those of `compile_async`, and puts them ahead of others. Each call throws one
  /// error.
  void wait() const { detail::wait_for_shapes(*state_); }

  /// Its counts so far.
  [[nodiscard]] template_statistics statistics() const { return detail::statistics_of(*state_); }

 private:
  template <class>
  friend class kernel_template;
  friend class program;

  using kept = std::conditional_t<std::is_void_v<Fallback>, detail::no_fallback, Fallback>;

  kernel_template(std::shared_ptr<detail::template_state> state, const kept& fallback)
      : state_(std::move(state)), fallback_(fallback) {}

  std::shared_ptr<detail::template_state> state_;
  kept fallback_;
};

}  // namespace echelon::jit::inline ECHELON_RELEASE
