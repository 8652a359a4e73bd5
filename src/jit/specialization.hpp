#pragma once

#include <echelon/jit/specialization.hpp>

#include "jit/build/background.hpp"
#include "jit/load/code_keeper.hpp"
#include "jit/source/entry_point.hpp"
#include "support/append_only_map.hpp"

namespace echelon::ECHELON_DETAIL {

/// What copies of a `specialization` share.
class specialization_state : public std::enable_shared_from_this<specialization_state> {
 public:
  struct compiled {
    std::mutex compiling;
    std::optional<jit::object_code> code;
    functor_needs needs;
    std::atomic<kernel_state*> kernel{nullptr};  // set last
  };

  /// `checks` is code to compile along with it.
  specialization_state(std::shared_ptr<const program_text> text,
                       std::shared_ptr<code_keeper> keeper, std::shared_ptr<code_family> family,
                       std::string functor, std::string checks)
      : text_(std::move(text)),
        keeper_(std::move(keeper)),
        family_(std::move(family)),
        functor_(std::move(functor)),
        checks_(std::move(checks)) {}

  /// Compiles it if this is the first time.
  const compiled& at(const specialization_key& key, size_t type_count,
                     const launch_request& request) {
    const compiled* found = forms_.find(key, hash_of(key));
    if (found != nullptr && found->kernel.load(std::memory_order_acquire) != nullptr) return *found;
    return compile_once(key, type_count, request);
  }

  std::shared_future<jit::object_code> start(compile_owner& owner, const specialization_key& key,
                                             size_t type_count, const launch_request& request);

 private:
  static u64 hash_of(const specialization_key& key) {
    return (u64{key.block.x} << 32 | key.block.y << 16 | key.block.z << 8 | key.cluster.x) +
           key.variant;
  }

  [[gnu::cold]] const compiled& compile_once(const specialization_key& key, size_t type_count,
                                             const launch_request& request);

  [[nodiscard]] compile_request request_for(const specialization_key& key, size_t type_count,
                                            const launch_request& request) const;

  /// Calls `make` unless the slot has its code.
  const jit::object_code& fill(compiled& slot, const code_maker& make);

  std::shared_ptr<const program_text> text_;
  std::shared_ptr<code_keeper> keeper_;
  std::shared_ptr<code_family> family_;
  std::string functor_;
  std::string checks_;
  append_only_map<specialization_key, compiled, 6> forms_;
};

}  // namespace echelon::ECHELON_DETAIL
