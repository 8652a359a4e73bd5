#include "jit/specialization.hpp"

#include "jit/build/lookahead.hpp"
#include "jit/load/loaded_code.hpp"
#include "jit/load/loaded_kernel.hpp"
#include "jit/support/fork_guard.hpp"
#include "support/text.hpp"

// For GCC's importers, as the header says.
template std::exception_ptr std::make_exception_ptr(std::future_error) noexcept;

namespace echelon::ECHELON_DETAIL {

compile_request specialization_state::request_for(const specialization_key& key, size_t type_count,
                                                  const launch_request& request) const {
  if (const fault found = find_request_fault(request)) {
    throw launch_error(concat("cannot launch ", functor_, ": ", *found, '.'),
                       CUDA_ERROR_INVALID_VALUE);
  }
  if (dialect_of(*text_) < 20)
    throw error(concat("cannot specialize ", functor_, ": standard must be c++20 or later"));
  const launch_shape& shape = request.shape;
  return {.generated = entry_point(functor_, key, type_count) + checks_,
          .generated_needs = "echelon/jit/entry.hpp",
          .subject = concat(functor_, " for a block of ", by(shape.block),
                            shape.clustered ? " in a cluster of " + by(shape.cluster) : ""),
          .runnable = true,
          .precompile = true,
          .least_architecture = shape.clustered ? cluster_architecture : 0,
          .least_because = "a cluster",
          .stream = request.stream};
}

const jit::object_code& specialization_state::fill(compiled& slot, const code_maker& make) {
  const std::scoped_lock lock(slot.compiling);
  if (slot.code) return *slot.code;
  const built_code built = make();
  // Variables last as long as the program does.
  const jit::object_code code = built.facts.variables.empty()
                                    ? code_keeper::share_in_tuning(built)
                                    : keeper_->keep(built, family_, false);
  const std::shared_ptr<loaded_code> loaded = family_->home_of_kernels(code_access::of(code), {});
  slot.code = code;
  if (const auto& kernels = loaded->code.facts.kernels) slot.needs = needs_among(*kernels);
  slot.kernel.store(&loaded->kernel(kernel_name(functor_)), std::memory_order_release);
  return *slot.code;
}

const specialization_state::compiled& specialization_state::compile_once(
    const specialization_key& key, size_t type_count, const launch_request& request) {
  const fork_guard guard;
  const compile_request wanted = request_for(key, type_count, request);
  compiled& slot = forms_.insert(key, hash_of(key));
  fill(slot, [&] { return compile_ahead(*text_, wanted); });
  return slot;
}

std::shared_future<jit::object_code> specialization_state::start(compile_owner& owner,
                                                                 const specialization_key& key,
                                                                 size_t type_count,
                                                                 const launch_request& request) {
  const fork_guard guard;
  const auto promise = std::make_shared<std::promise<jit::object_code>>();
  std::shared_future<jit::object_code> future = promise->get_future();
  try {
    const compile_request wanted = request_for(key, type_count, request);
    compiled& slot = forms_.insert(key, hash_of(key));
    const auto finish = [promise, &slot, self = shared_from_this()](const code_maker& make) {
      keep_promise(*promise, [&] { return self->fill(slot, make); });
    };
    if (slot.kernel.load(std::memory_order_acquire) != nullptr) {
      finish({});
    } else {
      compile_in_background(*text_, wanted, owner, finish);
    }
  } catch (const error&) {
    promise->set_exception(std::current_exception());
  }
  return future;
}

std::shared_future<jit::object_code> specialized_future(compile_owner& owner,
                                                        specialization_state& state,
                                                        const specialization_key& key,
                                                        size_t type_count,
                                                        const launch_request& request) {
  return state.start(owner, key, type_count, request);
}

kernel_state& specialized_kernel(specialization_state& state, const specialization_key& key,
                                 size_t type_count, launch_request& request) {
  const specialization_state::compiled& form = state.at(key, type_count, request);
  request.storage_bytes = form.needs.storage_bytes;
  if (!form.needs.roles.empty()) request.roles = form.needs.roles.c_str();
  return *form.kernel.load(std::memory_order_relaxed);
}

jit::object_code specialized_code(specialization_state& state, const specialization_key& key,
                                  size_t type_count, const launch_request& request) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `at` sets it
  return state.at(key, type_count, request).code.value();
}

}  // namespace echelon::ECHELON_DETAIL
