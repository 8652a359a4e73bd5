#include "jit/specialization.hpp"

#include <algorithm>

#include "jit/load/loaded_kernel.hpp"
#include "jit/support/fork_guard.hpp"
#include "support/text.hpp"

// For GCC's importers, as the header says.
template std::exception_ptr std::make_exception_ptr(std::future_error) noexcept;

namespace echelon::ECHELON_DETAIL {
namespace {

bool depends_on_device(const program_text& text) {
  const std::optional<std::string> arch = options_in_force(text).arch;
  if (arch && !architecture::parse(*arch).is_virtual) return false;
  const std::vector<architecture> all = architecture::of_devices();
  return std::ranges::any_of(all,
                             [&](const architecture& any) { return any.number != all[0].number; });
}

}  // namespace

sought_code specialization_state::seek_code(const shape& wanted) const {
  if (dialect_of(*text_) < 20)
    throw error(concat("cannot specialize ", functor_, ": standard must be c++20 or later"));
  const launch_shape& own = wanted.request.shape;
  return seek(text_, {.generated = entry_point(functor_, wanted.key, wanted.type_count) + checks_,
                      .generated_needs = "echelon/jit/entry.hpp",
                      .subject = concat(functor_, " for a block of ", by(own.block),
                                        own.clustered ? " in a cluster of " + by(own.cluster) : ""),
                      .runnable = true,
                      .is_shape = true,
                      .least_architecture = own.clustered ? cluster_architecture : 0,
                      .least_because = "a cluster",
                      .stream = wanted.request.stream});
}

specialization_state::compiled& specialization_state::slot_for(const shape& wanted) {
  specialization_key key = wanted.key;
  if (const fault found = find_request_fault(wanted.request)) {
    throw launch_error(concat("cannot launch ", functor_, ": ", *found, '.'),
                       CUDA_ERROR_INVALID_VALUE);
  }
  if (!knows_devices_) {
    is_by_device_ = depends_on_device(*text_);
    knows_devices_ = true;
  }
  if (is_by_device_) key.architecture = architecture::in_use(wanted.request.stream).number;
  if (compiled* const known = forms_.find(key, hash_of(key))) return *known;
  const fork_guard guard;
  return forms_.insert(key, hash_of(key));
}

std::optional<jit::object_code> specialization_state::code_in(const compiled& slot) {
  const fork_guard guard;
  const std::scoped_lock lock(mutex_);
  return slot.code;
}

jit::object_code specialization_state::fill(compiled& slot, const jit::object_code& made) {
  const fork_guard guard;
  const std::scoped_lock lock(mutex_);
  if (!slot.code) slot.code = made;
  return *slot.code;
}

const specialization_state::compiled* specialization_state::find_kernel(const shape& wanted,
                                                                        bool may_skip) {
  compiled& slot = slot_for(wanted);
  if (slot.kernel.load(std::memory_order_acquire) != nullptr) return &slot;
  std::optional<jit::object_code> made = code_in(slot);
  if (!made) {
    const sought_code sought = seek_code(wanted);
    const std::optional<built_code> built = may_skip ? code_if_needed(sought) : code_now(sought);
    if (!built) return nullptr;
    made = fill(slot, keep_for(*program_, *built));
  }
  const fork_guard guard;
  const std::scoped_lock lock(mutex_);
  if (!slot.kept) {
    slot.kept = code_access::kernel(*made, kernel_name(functor_));
    slot.needs = needs_among(code_access::of(*made)->code.kernels());
    slot.kernel.store(slot.kept.get(), std::memory_order_release);
  }
  return &slot;
}

jit::object_code specialization_state::code(const shape& wanted) {
  compiled& slot = slot_for(wanted);
  const std::optional<jit::object_code> made = code_in(slot);
  return made ? *made : fill(slot, keep_for(*program_, code_now(seek_code(wanted))));
}

std::shared_future<jit::object_code> specialization_state::start(compile_owner& owner,
                                                                 const shape& wanted) {
  const auto promise = std::make_shared<std::promise<jit::object_code>>();
  std::shared_future<jit::object_code> future = promise->get_future();
  try {
    compiled& slot = slot_for(wanted);
    if (const std::optional<jit::object_code> made = code_in(slot)) {
      promise->set_value(*made);
    } else {
      obtain_later([&] { return seek_code(wanted); }, owner,
                   [promise, &slot, self = shared_from_this()](const code_maker& make) {
                     keep_promise(*promise,
                                  [&] { return self->fill(slot, self->program_->keep(make())); });
                   });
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
  return state.start(owner, {key, type_count, request});
}

template <bool IsRecorded>
kernel_state* specialized_kernel(specialization_state& state, const specialization_key& key,
                                 size_t type_count, launch_request& request) {
  const specialization_state::compiled* form =
      state.to_launch({key, type_count, request}, IsRecorded);
  if (form == nullptr) return nullptr;
  request.storage_bytes = form->needs.storage_bytes;
  if (!form->needs.roles.empty()) request.roles = form->needs.roles.c_str();
  return form->kernel.load(std::memory_order_relaxed);
}

template kernel_state* specialized_kernel<false>(specialization_state&, const specialization_key&,
                                                 size_t, launch_request&);
template kernel_state* specialized_kernel<true>(specialization_state&, const specialization_key&,
                                                size_t, launch_request&);

jit::object_code specialized_code(specialization_state& state, const specialization_key& key,
                                  size_t type_count, const launch_request& request) {
  return state.code({key, type_count, request});
}

}  // namespace echelon::ECHELON_DETAIL
