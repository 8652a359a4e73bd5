#include "jit/specialization.hpp"

#include <algorithm>

#include "driver/captures.hpp"
#include "driver/stream_scope.hpp"
#include "jit/load/loaded_kernel.hpp"
#include "jit/support/fork_guard.hpp"
#include "support/text.hpp"

// For GCC's importers, as the header says.
template std::exception_ptr std::make_exception_ptr(std::future_error) noexcept;

namespace echelon::ECHELON_DETAIL {
namespace {

bool depends_on_device(const std::optional<std::string>& arch) {
  if (arch && !architecture::parse(*arch).is_virtual) return false;
  const std::vector<architecture> all = architecture::of_devices();
  return std::ranges::any_of(all,
                             [&](const architecture& any) { return any.number != all[0].number; });
}

}  // namespace

specialization_state::~specialization_state() {
  for (const compiled* slot : slots_) {
    if (is_pending(slot) && !slot->is_promised) give_up_jobs(slot);
  }
}

jit::program_options specialization_state::options() const {
  return family_ ? family_->program.own.options : options_in_force(*text_);
}

sought_code specialization_state::seek_code(const shape& wanted) const {
  const std::string& name = functor_.name;
  if (dialect_of(options()) < 20)
    throw error(concat("cannot specialize ", name, ": standard must be c++20 or later"));
  const std::vector<std::string> types =
      type_names({wanted.key.types, wanted.type_count}, wanted.key.variant);
  const launch_shape& own = wanted.request.shape;
  const compile_request request{
      .generated = entry_point(name, wanted.key, wanted.type_count) + functor_.checks,
      .generated_needs = entry_header,
      .subject = concat(name, " for a block of ", by(own.block),
                        own.clustered ? " in a cluster of " + by(own.cluster) : "",
                        " and the arguments (", join(std::span(types).subspan(1), ", "), ')'),
      .runnable = true,
      .is_shape = true,
      .least_architecture = own.clustered ? cluster_architecture : 0,
      .least_because = "a cluster",
      .stream = wanted.request.stream};
  return family_ ? seek(family_->program, request) : seek(text_, request);
}

specialization_state::compiled& specialization_state::slot_for(const shape& wanted) {
  specialization_key key = wanted.key;
  if (const fault found = find_request_fault(wanted.request)) {
    throw launch_error(concat("cannot launch ", functor_.name, ": ", *found, '.'),
                       CUDA_ERROR_INVALID_VALUE);
  }
  if (!knows_devices_) {
    is_by_device_ = depends_on_device(options().arch);
    knows_devices_ = true;
  }
  if (is_by_device_) key.architecture = architecture::in_use(wanted.request.stream).number;
  if (compiled* const known = forms_.find(key, hash_of(key))) return *known;
  compiled* slot = nullptr;
  {
    const guarded_lock lock(mutex_);
    slot = &forms_.insert(key, hash_of(key));
    if (std::ranges::count(slots_, slot) == 0) slots_.push_back(slot);
    shapes_ = slots_.size();
  }
  if (family_) family_->grown();
  return *slot;
}

jit::object_code specialization_state::fill(compiled& slot, const jit::object_code& made) {
  const guarded_lock lock(mutex_);
  if (!slot.code) slot.code = made;
  return *slot.code;
}

void specialization_state::fail(compiled& slot, const std::exception_ptr& failure) {
  if (!family_) std::rethrow_exception(failure);
  if (slot.failure) return;
  slot.failure = failure;
  ++family_->failed;
}

void specialization_state::report(compiled& slot) {
  slot.is_reported = true;
  std::rethrow_exception(slot.failure);
}

void specialization_state::take_kernel(compiled& slot) try {
  if (slot.kept || !slot.code || slot.failure) return;
  slot.kept = code_access::kernel(*slot.code, kernel_name(functor_.name));
  slot.needs = needs_among(code_access::of(*slot.code)->code.kernels());
} catch (const std::runtime_error&) {
  fail(slot);
}

bool specialization_state::compile_now(compiled& slot, const shape& wanted, bool may_skip) try {
  if (const guarded_lock lock(mutex_); slot.code || slot.failure) return true;
  const sought_code sought = seek_code(wanted);
  const std::optional<built_code> built = may_skip ? code_if_needed(sought) : code_now(sought);
  if (built) fill(slot, keep_for(*program_, *built));
  return built.has_value();
} catch (const std::runtime_error&) {
  const guarded_lock lock(mutex_);
  fail(slot);
  return true;
}

std::shared_future<jit::object_code> specialization_state::compile_later(compiled& slot,
                                                                         const shape& wanted,
                                                                         compile_owner& owner,
                                                                         bool is_for_launch) {
  std::shared_ptr<std::promise<jit::object_code>> promise;
  std::shared_future<jit::object_code> future;
  {
    const guarded_lock lock(mutex_);
    const bool is_over = slot.code || slot.failure;
    if (is_for_launch && (is_over || slot.begun.valid())) return future;
    promise = std::make_shared<std::promise<jit::object_code>>();
    future = promise->get_future();
    if (is_over) {
      keep_promise(*promise, [&] {
        if (!slot.code) report(slot);
        return *slot.code;
      });
      return future;
    }
    if (family_ && !slot.begun.valid()) slot.begun = future;
    slot.is_promised = slot.is_promised || !is_for_launch;
  }
  // This does not keep the state, whose end is to give the compile up.
  const auto accept = [&slot, state = weak_from_this(),
                       program = program_](const code_maker& make) {
    const std::shared_ptr<specialization_state> self = state.lock();
    try {
      const jit::object_code made = program->keep(make());
      return self ? self->fill(slot, made) : made;
    } catch (const abandoned_job&) {
      if (!self) throw;
      const guarded_lock lock(self->mutex_);
      slot.begun = {};
      throw;
    } catch (...) {
      if (!self) throw;
      const guarded_lock lock(self->mutex_);
      self->fail(slot);
      throw;
    }
  };
  obtain_later([&] { return seek_code(wanted); }, owner,
               [promise, accept](const code_maker& make) {
                 keep_promise(*promise, [&] { return accept(make); });
               },
               &slot);
  return future;
}

bool specialization_state::take_up(compiled& slot, const launch_request& request, bool tries) {
  {
    const guarded_lock lock(mutex_);
    take_kernel(slot);
    if (!slot.kept || slot.failure) return false;
  }
  try {
    launch_request least = make_request(request.stream, request.shape, no_options);
    least.shared_bytes = slot.needs.storage_bytes;
    if (tries) prepare_request(*slot.kept, least);
  } catch (const launch_error& refusal) {
    const guarded_lock lock(mutex_);
    fail(slot,
         std::make_exception_ptr(launch_error(
             concat(refusal.what(), " It is the code for ", functor_.name, '.'), refusal.code())));
    return false;
  }
  slot.kernel.store(slot.kept.get(), std::memory_order_release);
  return true;
}

const specialization_state::compiled* specialization_state::find_kernel(const shape& wanted,
                                                                        code_use use,
                                                                        bool& falls_back) {
  compiled& slot = slot_for(wanted);
  if (slot.kernel.load(std::memory_order_acquire) != nullptr) return &slot;
  const bool has_fallback = use.fallback_bit != 0;
  // A capture would keep the fallback.
  if (has_fallback && use.owner != nullptr && !is_captured(wanted.request.stream))
    compile_later(slot, wanted, use.owner(), true);
  else if (!compile_now(slot, wanted, use.is_recorded))
    return nullptr;
  if (take_up(slot, wanted.request, has_fallback)) return &slot;
  const guarded_lock lock(mutex_);
  if (slot.failure && !(has_fallback && slot.is_reported)) report(slot);
  falls_back = true;
  return nullptr;
}

kernel_state* specialization_state::to_launch(const specialization_key& key, size_t type_count,
                                              launch_request& request, code_use use) {
  bool falls_back = (request.fallen_back & use.fallback_bit) != 0;
  const compiled* form = falls_back ? nullptr : forms_.find(key, hash_of(key));
  if (!falls_back && (form == nullptr || form->kernel.load(std::memory_order_acquire) == nullptr))
      [[unlikely]] {
    // A tuning would time the fallback.
    if (is_tuning()) use.fallback_bit = 0;
    form = find_kernel({key, type_count, request}, use, falls_back);
  }
  if (family_ && use.launches && (form != nullptr || falls_back))
    (falls_back ? family_->fallbacks : family_->specialized)
        .fetch_add(1, std::memory_order_relaxed);
  if (falls_back) request.fallen_back |= use.fallback_bit;
  if (form == nullptr) return nullptr;
  request.storage_bytes = form->needs.storage_bytes;
  if (!form->needs.roles.empty()) request.roles = form->needs.roles.c_str();
  return form->kernel.load(std::memory_order_relaxed);
}

jit::object_code specialization_state::code(const shape& wanted) {
  compiled& slot = slot_for(wanted);
  compile_now(slot, wanted, false);
  const guarded_lock lock(mutex_);
  if (!slot.code) report(slot);
  return *slot.code;
}

std::shared_future<jit::object_code> specialization_state::start(compile_owner& owner,
                                                                 const shape& wanted) try {
  return compile_later(slot_for(wanted), wanted, owner, false);
} catch (const error&) {
  std::promise<jit::object_code> refusal;
  refusal.set_exception(std::current_exception());
  return refusal.get_future();
}

void specialization_state::list_compiles(pending_compiles& all) {
  const guarded_lock lock(mutex_);
  for (const compiled* slot : slots_) {
    if (is_pending(slot)) all.emplace(slot, slot->begun);
  }
}

void specialization_state::load() {
  std::vector<kernel_state*> ready;
  {
    const guarded_lock lock(mutex_);
    for (compiled* slot : slots_) {
      take_kernel(*slot);
      if (slot->kept) ready.push_back(slot->kept.get());
    }
  }
  for (kernel_state* kernel : ready) {
    try {
      const stream_scope scope(CU_STREAM_LEGACY);
      if (kernel->functions().known_in(scope.id()) != nullptr) continue;
      kernel->load_on(scope.device());
      kernel->functions().find(driver(), kernel->handle(), CU_STREAM_LEGACY);
    } catch (const cuda_error&) {  // NOLINT(bugprone-empty-catch)
      // It may be for another device. A launch that cannot load it says why.
    }
  }
}

void specialization_state::report() {
  const guarded_lock lock(mutex_);
  for (compiled* slot : slots_) {
    if (slot->failure && !slot->is_reported) report(*slot);
  }
}

std::shared_future<jit::object_code> specialized_future(compile_owner& owner,
                                                        specialization_state& state,
                                                        const specialization_key& key,
                                                        size_t type_count,
                                                        const launch_request& request) {
  return state.start(owner, {key, type_count, request});
}

kernel_state* specialized_kernel(specialization_state& state, const specialization_key& key,
                                 size_t type_count, launch_request& request, code_use use) {
  return state.to_launch(key, type_count, request, use);
}

jit::object_code specialized_code(specialization_state& state, const specialization_key& key,
                                  size_t type_count, const launch_request& request) {
  return state.code({key, type_count, request});
}

}  // namespace echelon::ECHELON_DETAIL
