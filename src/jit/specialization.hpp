#pragma once

#include <echelon/jit/specialization.hpp>

#include "jit/load/tuning_code.hpp"
#include "jit/source/entry_point.hpp"
#include "support/append_only_map.hpp"

namespace echelon::ECHELON_DETAIL {

/// What the specialisations of one `kernel_template` share. Their sources never change, so a shape
/// that has failed is not compiled again.
struct shape_family {
  explicit shape_family(const std::shared_ptr<const program_text>& text)
      : program(text, entry_header) {}

  const fixed_program program;
  /// Is called when one of them has met a new shape.
  std::function<void()> grown;
  /// See `template_statistics`.
  std::atomic<u64> specialized{0};
  std::atomic<u64> fallbacks{0};
  std::atomic<size_t> failed{0};
};

/// The compiles that have begun and are not done, by their askers.
using pending_compiles = std::map<const void*, std::shared_future<jit::object_code>>;

/// What copies of a `specialization` share. Whatever adds to it is virtual, so that it holds no
/// code but its maker's, and a plugin that has used it may be unloaded.
class specialization_state : public std::enable_shared_from_this<specialization_state> {
 public:
  /// One shape, as it is asked for.
  struct shape {
    const specialization_key& key;
    size_t type_count;
    const launch_request& request;
  };

  specialization_state(std::shared_ptr<const program_text> text,
                       std::shared_ptr<program_code> program, functor_text functor,
                       std::shared_ptr<shape_family> family = nullptr)
      : family_(std::move(family)),
        text_(std::move(text)),
        program_(std::move(program)),
        functor_(std::move(functor)) {}
  specialization_state(const specialization_state&) = delete;
  specialization_state& operator=(const specialization_state&) = delete;
  /// Gives up the compiles that its launches have left behind.
  virtual ~specialization_state();

  /// See `specialized_kernel`.
  kernel_state* to_launch(const specialization_key& key, size_t type_count, launch_request& request,
                          code_use use);
  virtual jit::object_code code(const shape& wanted);
  virtual std::shared_future<jit::object_code> start(compile_owner& owner, const shape& wanted);

  [[nodiscard]] size_t shapes() const { return shapes_; }
  void list_compiles(pending_compiles& all);
  /// Loads the code that is ready.
  void load();
  /// Throws a failure that has not been thrown yet.
  void report();

 private:
  struct compiled {
    std::atomic<kernel_state*> kernel{nullptr};
    /// The rest are written under the state's lock, and `needs` before `kernel`.
    functor_needs needs;
    std::optional<jit::object_code> code;
    std::shared_ptr<loaded_kernel> kept;
    /// Only a family's have these.
    std::shared_future<jit::object_code> begun;
    std::exception_ptr failure;
    bool is_reported = false;
    /// The user has a future of its compile.
    bool is_promised = false;
  };

  static bool is_pending(const compiled* slot) {
    return slot->begun.valid() && !slot->code && !slot->failure;
  }

  static u64 hash_of(const specialization_key& key) {
    return (u64{key.block.x} << 32 | key.block.y << 16 | key.block.z << 8 | key.cluster.x) +
           key.variant;
  }

  [[gnu::cold]] virtual const compiled* find_kernel(const shape& wanted, code_use use,
                                                    bool& falls_back);
  compiled& slot_for(const shape& wanted);
  [[nodiscard]] jit::program_options options() const;
  [[nodiscard]] sought_code seek_code(const shape& wanted) const;
  /// Ends with code or a failure, unless it `may_skip` and the recording does.
  bool compile_now(compiled& slot, const shape& wanted, bool may_skip);
  /// One that `is_for_launch` begins only once, and may give no future.
  std::shared_future<jit::object_code> compile_later(compiled& slot, const shape& wanted,
                                                     compile_owner& owner, bool is_for_launch);
  /// Gives the slot's code, which is another thread's if that came first.
  jit::object_code fill(compiled& slot, const jit::object_code& made);

  /// Gives launches the slot's kernel, if it has one. If it `tries` that first, a kernel that no
  /// launch could run fails the shape.
  bool take_up(compiled& slot, const launch_request& request, bool tries);

  // These need the lock.
  void take_kernel(compiled& slot);
  /// Keeps it, or throws it if there is no family.
  void fail(compiled& slot, const std::exception_ptr& failure = std::current_exception());
  [[noreturn]] static void report(compiled& slot);

  std::shared_ptr<shape_family> family_;
  append_only_map<specialization_key, compiled, 6> forms_;
  std::shared_ptr<const program_text> text_;
  std::shared_ptr<program_code> program_;
  functor_text functor_;
  std::mutex mutex_;
  std::vector<compiled*> slots_;
  std::atomic<size_t> shapes_{0};
  /// Whether the code depends on which of the machine's devices a launch is for.
  std::atomic<bool> is_by_device_{false};
  std::atomic<bool> knows_devices_{false};
};

}  // namespace echelon::ECHELON_DETAIL
