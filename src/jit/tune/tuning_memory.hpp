#pragma once

#include "driver/facts.hpp"
#include "jit/store/released.hpp"
#include "jit/tune/contender.hpp"
#include "jit/tune/problems.hpp"

namespace echelon::ECHELON_DETAIL {

/// A candidate's place, and its time or nothing for a failure.
using outcome = std::pair<std::size_t, std::optional<double>>;

/// What one tuning takes from earlier calls, and leaves for later ones. Times are found by what a
/// candidate has just launched, so they are never those of other code. It does nothing if the
/// tuning is not to be remembered.
class tuning_memory {
 public:
  /// Throws if the problem is not as long as the stored ones.
  explicit tuning_memory(const tune_request& request);

  /// How candidates last did on this problem, the fastest first. The code may have changed since.
  [[nodiscard]] std::vector<outcome> standings() const;
  /// The winners of the nearest other problems.
  [[nodiscard]] const std::vector<std::size_t>& neighbours() const { return neighbours_; }
  /// Another for each call, so that searches which run at once make different choices.
  [[nodiscard]] std::uint64_t draw_seed() const {
    return own_ ? own_->store.count_search(request_.options.problem) : 1;
  }

  /// Gives `one`, which is running, the times that it had with the same launches.
  void recall(contender& one);
  /// Stores its times, or that it has none if it has failed since.
  void keep(const contender& one) const;
  void forget(const contender& one);

  /// Adds those that were tried to the standings.
  void keep_standings(const contenders& all) const;

  /// What a release stored for the same tuning. Each candidate has been tried.
  [[nodiscard]] std::optional<released_ranking> released(const contenders& all) const;

  /// Empty, or why it remembers nothing though it was asked to.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

 private:
  struct records {
    device_facts device;
    tuning_store store;
    candidate_keys keys;
  };

  const tune_request& request_;
  std::unique_ptr<const records> own_;
  std::string doubt_;
  std::vector<std::size_t> neighbours_;
  /// By place, a digest of all that its times depend on.
  std::map<std::size_t, std::string> work_;
  /// By label and code, if the candidates have pointers to functions.
  std::map<std::pair<std::string, std::string>, contender*> functions_;
};

}  // namespace echelon::ECHELON_DETAIL
