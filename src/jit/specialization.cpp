#include "jit/specialization.hpp"

#include "jit/load/loaded_code.hpp"
#include "jit/load/loaded_kernel.hpp"
#include "jit/source/entry_point.hpp"
#include "jit/support/fork_guard.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

const specialization_state::compiled& specialization_state::compile_once(
    const specialization_key& key, u64 hash, size_t type_count, const launch_request& request) {
  if (const fault found = find_request_fault(request)) {
    throw launch_error(concat("cannot launch ", functor_, ": ", *found, '.'),
                       CUDA_ERROR_INVALID_VALUE);
  }
  const fork_guard guard;
  if (dialect_of(*text_) < 20)
    throw error(concat("cannot specialize ", functor_, ": standard must be c++20 or later"));
  compiled& slot = forms_.insert(key, hash);
  const std::scoped_lock lock(slot.compiling);
  if (slot.code) return slot;

  const launch_shape& shape = request.shape;
  const jit::object_code& code = slot.code.emplace(code_access::make(compile(
      *text_, {.generated = entry_point(functor_, key, type_count),
               .generated_needs = "echelon/jit/entry.hpp",
               .subject = concat(functor_, " for a block of ", by(shape.block),
                                 shape.clustered ? " in a cluster of " + by(shape.cluster) : ""),
               .runnable = true,
               .precompile = true,
               .least_architecture = shape.clustered ? cluster_architecture : 0,
               .least_because = "a cluster",
               .stream = request.stream})));
  loaded_code& loaded = *code_access::of(code);
  if (const auto& kernels = loaded.code.facts.kernels)
    slot.storage_bytes = storage_bytes_among(*kernels);
  slot.kernel.store(&loaded.kernel(kernel_name(functor_)), std::memory_order_release);
  return slot;
}

kernel_state& specialized_kernel(specialization_state& state, const specialization_key& key,
                                 size_t type_count, launch_request& request) {
  const specialization_state::compiled& form = state.at(key, type_count, request);
  request.storage_bytes = form.storage_bytes;
  return *form.kernel.load(std::memory_order_relaxed);
}

jit::object_code specialized_code(specialization_state& state, const specialization_key& key,
                                  size_t type_count, const launch_request& request) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `at` sets it
  return state.at(key, type_count, request).code.value();
}

}  // namespace echelon::ECHELON_DETAIL
