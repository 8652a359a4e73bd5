#pragma once

#include "jit/load/loaded_code.hpp"
#include "jit/support/digest.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

/// Keeps a program's code loaded, so that asking for a kernel again costs no load and finds the
/// same variables, and so that a graph that captured one can run for as long as the program lives.
class code_keeper {
 public:
  /// With `stands_in`, it is offered to the family.
  jit::object_code keep(const built_code& code, const std::shared_ptr<code_family>& family,
                        bool stands_in = true) {
    digest_builder key;
    key.add(code.made->bytes, concat(family.get()));
    // A specialisation's log depends on which shape came first.
    if (stands_in) key.add(code.made->log, code.why_not_cached);
    for (const auto& [name, symbol] : code.made->lowered_names) key.add(name, symbol);
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<loaded_code>& kept = kept_[key.finish()];
    if (!kept) {
      kept = std::make_shared<loaded_code>(code, family);
      if (stands_in) family->offer(kept);
    }
    return code_access::make(kept, code.from_cache);
  }

  /// Set while this thread tunes. A `run` that specialises anew at each call then loads its code
  /// only once, for a load may wait for the stream that the tuner holds.
  static inline constinit thread_local code_keeper* of_tuning = nullptr;

  /// For code that has no variables.
  static jit::object_code share_in_tuning(const built_code& code) {
    static const lasting<std::shared_ptr<code_family>> none(std::make_shared<code_family>());
    return of_tuning != nullptr ? of_tuning->keep(code, *none, false) : code_access::make(code);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<loaded_code>> kept_;
};

}  // namespace echelon::ECHELON_DETAIL
