#pragma once

// The problems that were tuned under one name.

#include <echelon/jit/winners.hpp>
#include <unordered_map>

#include "jit/store/tunings.hpp"

namespace echelon::ECHELON_DETAIL {

/// Names each candidate by a number that stays as others come, go or move. Those that look alike
/// are told apart by their order.
class candidate_keys {
 public:
  explicit candidate_keys(const std::vector<candidate_text>& candidates);

  [[nodiscard]] std::uint64_t of(std::size_t place) const { return keys_[place]; }
  [[nodiscard]] std::optional<std::size_t> place_of(std::uint64_t key) const;

 private:
  std::vector<std::uint64_t> keys_;
  std::unordered_map<std::uint64_t, std::size_t> places_;
};

/// Each stored problem, and the one with no numbers if that has standings.
std::vector<solved_problem> solved_problems(const tuning_store& store, const candidate_keys& keys);

/// Empty, or why these are no sizes.
std::string fault_of(const jit::problem_size& size);

/// Empty, or how `size` differs in length from all of those that have numbers.
std::string fault_of(const jit::problem_size& size, const std::vector<solved_problem>& all);

}  // namespace echelon::ECHELON_DETAIL
