#pragma once

#include <echelon/jit/specialization.hpp>

#include "jit/load/tuning_code.hpp"
#include "jit/source/entry_point.hpp"
#include "support/append_only_map.hpp"

namespace echelon::ECHELON_DETAIL {

/// What copies of a `specialization` share.
class specialization_state : public std::enable_shared_from_this<specialization_state> {
 public:
  /// One shape, as it is asked for.
  struct shape {
    const specialization_key& key;
    size_t type_count;
    const launch_request& request;
  };

  struct compiled {
    /// These three are written under the state's lock, and `needs` before `kernel`.
    std::optional<jit::object_code> code;
    std::shared_ptr<loaded_kernel> kept;
    functor_needs needs;
    std::atomic<kernel_state*> kernel{nullptr};
  };

  /// `checks` is code to compile along with it.
  specialization_state(std::shared_ptr<const program_text> text,
                       std::shared_ptr<program_code> program, std::string functor,
                       std::string checks)
      : text_(std::move(text)),
        program_(std::move(program)),
        functor_(std::move(functor)),
        checks_(std::move(checks)) {}

  /// Compiles it if this is the first time. Null if it `may_skip`, and the recording does.
  const compiled* to_launch(const shape& wanted, bool may_skip) {
    const compiled* found = forms_.find(wanted.key, hash_of(wanted.key));
    if (found != nullptr && found->kernel.load(std::memory_order_acquire) != nullptr) return found;
    return find_kernel(wanted, may_skip);
  }

  jit::object_code code(const shape& wanted);
  std::shared_future<jit::object_code> start(compile_owner& owner, const shape& wanted);

 private:
  static u64 hash_of(const specialization_key& key) {
    return (u64{key.block.x} << 32 | key.block.y << 16 | key.block.z << 8 | key.cluster.x) +
           key.variant;
  }

  const compiled* find_kernel(const shape& wanted, bool may_skip);
  compiled& slot_for(const shape& wanted);
  [[nodiscard]] sought_code seek_code(const shape& wanted) const;
  std::optional<jit::object_code> code_in(const compiled& slot);
  /// Gives the slot's code, which is another thread's if that came first.
  jit::object_code fill(compiled& slot, const jit::object_code& made);

  std::shared_ptr<const program_text> text_;
  std::shared_ptr<program_code> program_;
  std::string functor_;
  std::string checks_;
  std::mutex mutex_;
  /// Whether the code depends on which of the machine's devices a launch is for.
  std::atomic<bool> is_by_device_{false};
  std::atomic<bool> knows_devices_{false};
  append_only_map<specialization_key, compiled, 6> forms_;
};

}  // namespace echelon::ECHELON_DETAIL
