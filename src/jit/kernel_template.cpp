#include "jit/kernel_template.hpp"

#include <list>
#include <ranges>
#include <unordered_map>

#include "jit/specialization.hpp"
#include "jit/support/fork_guard.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

/// What copies of a `kernel_template` share: the specialisations that were asked for last. As in
/// those, whatever adds to it is virtual.
class template_state {
 public:
  template_state(std::shared_ptr<shape_family> family, std::shared_ptr<program_code> program,
                 std::string name, size_t capacity)
      : family_(std::move(family)),
        program_(std::move(program)),
        name_(std::move(name)),
        capacity_(capacity) {}

  template_state(const template_state&) = delete;
  template_state& operator=(const template_state&) = delete;
  virtual ~template_state() = default;

  jit::specialization find(template_arguments values) {
    if (const guarded_lock lock(mutex_); touch(values)) [[likely]]
      return jit::specialization(entries_.front().state);
    return add(values);
  }

  /// Drops the oldest until the shapes fit. One that has met none counts as one.
  void trim() {
    // They give up their compiles as they end, which needs no lock of this.
    std::list<entry> dropped;
    const guarded_lock lock(mutex_);
    size_t shapes = 0;
    const auto first = std::ranges::find_if(entries_, [&](const entry& any) {
      return (shapes += std::max<size_t>(any.state->shapes(), 1)) > capacity_;
    });
    dropped.splice(dropped.end(), entries_, first, entries_.end());
    for (const entry& any : dropped) places_.erase(any.values);
  }

  virtual void wait() {
    const state_list states = all();
    const pending_compiles compiles = compiles_of(states);
    if (const auto askers = std::views::keys(compiles); !askers.empty())
      hurry_jobs({askers.begin(), askers.end()});
    for (const auto& [asker, compile] : compiles) compile.wait();
    for (const auto& state : states) state->load();
    for (const auto& state : states) state->report();
  }

  jit::template_statistics statistics() {
    const state_list states = all();
    size_t shapes = 0;
    for (const auto& state : states) shapes += state->shapes();
    // A compile that is not pending has counted its failure.
    const size_t pending = compiles_of(states).size();
    return {family_->specialized, family_->fallbacks, pending, family_->failed, shapes, capacity_};
  }

 private:
  using state_list = std::vector<std::shared_ptr<specialization_state>>;

  struct entry {
    std::vector<jit::template_argument> values;
    std::shared_ptr<specialization_state> state;
  };

  /// Puts its entry first, if it has one.
  bool touch(template_arguments values) {
    const auto found = places_.find(values);
    if (found != places_.end()) entries_.splice(entries_.begin(), entries_, found->second);
    return found != places_.end();
  }

  [[gnu::cold]] virtual jit::specialization add(template_arguments values) {
    auto state = std::make_shared<specialization_state>(family_->program.own.text, program_,
                                                        functor_of(name_, values), family_);
    {
      const guarded_lock lock(mutex_);
      if (touch(values)) return jit::specialization(entries_.front().state);
      entries_.push_front({{values.begin(), values.end()}, state});
      places_.emplace(entries_.front().values, entries_.begin());
    }
    trim();
    return jit::specialization(std::move(state));
  }

  state_list all() {
    const guarded_lock lock(mutex_);
    state_list states(entries_.size());
    std::ranges::transform(entries_, states.begin(), &entry::state);
    return states;
  }

  static pending_compiles compiles_of(const state_list& states) {
    pending_compiles compiles;
    for (const auto& state : states) state->list_compiles(compiles);
    return compiles;
  }

  std::mutex mutex_;
  /// The latest comes first.
  std::list<entry> entries_;
  std::unordered_map<template_arguments, std::list<entry>::iterator, argument_access,
                     argument_access>
      places_;
  std::shared_ptr<shape_family> family_;
  std::shared_ptr<program_code> program_;
  std::string name_;
  size_t capacity_;
};

std::shared_ptr<template_state> make_template(const std::shared_ptr<const program_text>& text,
                                              std::shared_ptr<program_code> program,
                                              std::string_view name, size_t capacity) {
  std::string own = functor_of(name, {}).name;
  if (capacity == 0)
    throw error(concat("the kernel_template of ", own, " needs a capacity of at least 1"));
  const auto family = std::make_shared<shape_family>(text);
  auto state =
      std::make_shared<template_state>(family, std::move(program), std::move(own), capacity);
  family->grown = [weak = std::weak_ptr(state)] {
    if (const auto alive = weak.lock()) alive->trim();
  };
  return state;
}

jit::specialization find_specialization(template_state& state, template_arguments values) {
  return state.find(values);
}

void wait_for_shapes(template_state& state) { state.wait(); }

jit::template_statistics statistics_of(template_state& state) { return state.statistics(); }

}  // namespace echelon::ECHELON_DETAIL
