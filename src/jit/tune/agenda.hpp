#pragma once

#include <deque>
#include <echelon/jit/search.hpp>

#include "jit/tune/tuning_memory.hpp"

namespace echelon::ECHELON_DETAIL {

/// Which candidate a tuning starts next. If it will try all, that is the list's order. If it
/// searches, it is those of earlier calls for as long as they launch what they did, the winners of
/// the nearest problems, the list's first, and then the search's choices.
class agenda {
 public:
  agenda(const tune_request& request, const tuning_memory& memory);

  [[nodiscard]] bool searches() const { return search_.has_value(); }

  /// Nothing if there are no more, or none until one that was given is settled. If it
  /// `prefers_new`, the rest of the earlier calls' candidates guide the search, and come last.
  std::optional<std::size_t> next(bool prefers_new);

  /// Takes in how one that was given did.
  void settle(const contender& one);

  /// The most that it may still give.
  [[nodiscard]] std::size_t left() const;

 private:
  std::optional<std::size_t> revisit();
  std::size_t give(std::size_t place);
  void report(const outcome& known);

  std::optional<jit::search> search_;
  std::vector<bool> is_given_;
  std::size_t given_ = 0;
  /// One that turns out to be known from an earlier call gives its trial back.
  std::size_t trials_left_;
  std::deque<outcome> to_revisit_;
  /// Given from those and not settled, with whether each had a time.
  std::map<std::size_t, bool> revisiting_;
  std::size_t confirmed_ = 0;
  bool is_guided_ = false;
  std::deque<std::size_t> first_;
};

}  // namespace echelon::ECHELON_DETAIL
