#pragma once

#include <echelon/jit/specialization.hpp>

#include "jit/build/compile.hpp"
#include "support/append_only_map.hpp"

namespace echelon::ECHELON_DETAIL {

/// What copies of a `specialization` share.
class specialization_state {
 public:
  struct compiled {
    std::mutex compiling;
    std::optional<jit::object_code> code;
    u64 storage_bytes = 0;
    std::atomic<kernel_state*> kernel{nullptr};  // set last
  };

  specialization_state(std::shared_ptr<const program_text> text, std::string functor)
      : text_(std::move(text)), functor_(std::move(functor)) {}

  /// Compiles it if this is the first time.
  const compiled& at(const specialization_key& key, size_t type_count,
                     const launch_request& request) {
    const u64 hash =
        (u64{key.block.x} << 32 | key.block.y << 16 | key.block.z << 8 | key.cluster.x) +
        key.variant;
    const compiled* found = forms_.find(key, hash);
    if (found != nullptr && found->kernel.load(std::memory_order_acquire) != nullptr) return *found;
    return compile_once(key, hash, type_count, request);
  }

 private:
  [[gnu::cold]] const compiled& compile_once(const specialization_key& key, u64 hash,
                                             size_t type_count, const launch_request& request);

  std::shared_ptr<const program_text> text_;
  std::string functor_;
  append_only_map<specialization_key, compiled, 6> forms_;
};

}  // namespace echelon::ECHELON_DETAIL
