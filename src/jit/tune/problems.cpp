#include "jit/tune/problems.hpp"

#include <algorithm>
#include <cmath>
#include <echelon/jit/cache.hpp>
#include <iomanip>

#include "driver/facts.hpp"
#include "driver/stream_scope.hpp"
#include "jit/support/digest.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// 0 is far from any other size, and yet nearer to small ones than to large ones.
std::vector<double> logarithms_of(const jit::problem_size& size) {
  std::vector<double> all = size.numbers;
  for (double& each : all) each = std::log(std::max(each, 1e-30));
  return all;
}

std::string text_of(const jit::problem_size& size) {
  return concat('{', join(size.numbers, ", "), '}');
}

}  // namespace

candidate_keys::candidate_keys(const std::vector<candidate_text>& candidates) {
  std::unordered_map<std::uint64_t, std::uint64_t> repeats;
  for (const candidate_text& one : candidates) {
    const std::string& label = one.placeless.empty() ? one.label : one.placeless;
    const std::uint64_t key = hash_of_bytes(label + '\0' + one.identity.value_or(""))[0];
    keys_.push_back(places_.contains(key) ? key + ++repeats[key] : key);
    places_.emplace(keys_.back(), keys_.size() - 1);
  }
}

std::optional<std::size_t> candidate_keys::place_of(std::uint64_t key) const {
  const auto found = places_.find(key);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<solved_problem> solved_problems(const tuning_store& store, const candidate_keys& keys) {
  std::vector<jit::problem_size> sizes = store.problems();
  sizes.emplace_back();
  std::vector<solved_problem> all;
  for (const jit::problem_size& size : sizes) {
    solved_problem own{size, logarithms_of(size), {}};
    for (const standing& one : store.standings(size)) {
      const std::optional<std::size_t> place = keys.place_of(one.candidate);
      if (place && one.milliseconds) own.ranking.push_back(*place);
    }
    if (!size.numbers.empty() || !own.ranking.empty()) all.push_back(std::move(own));
  }
  return all;
}

std::vector<solved_problem> solved_problems(CUstream stream, std::string_view name,
                                            const std::vector<candidate_text>& candidates) {
  for (const candidate_text& one : candidates) {
    if (!one.identity) {
      throw error(concat("cannot find the winners of ", std::quoted(name), ": ", one.label,
                         " cannot be told from other values. Give its type an operator<<"));
    }
  }
  const jit::cache_options cache = jit::get_cache_options();
  if (!cache.enabled) return {};
  const device_facts device = inspect_device(stream_scope(stream).device());
  return solved_problems({cache, device.name, device.multiprocessors, name},
                         candidate_keys(candidates));
}

std::string fault_of(const jit::problem_size& size) {
  const auto is_valid = [](double each) { return each >= 0 && std::isfinite(each); };
  if (std::ranges::all_of(size.numbers, is_valid)) return "";
  return concat("the problem is ", text_of(size),
                ", but its numbers must be finite and not negative");
}

std::string fault_of(const jit::problem_size& size, const std::vector<solved_problem>& all) {
  const auto is_as_long = [&](const solved_problem& any) {
    return any.size.numbers.size() == size.numbers.size();
  };
  if (all.empty() || all.front().size.numbers.empty() || std::ranges::any_of(all, is_as_long))
    return "";
  return concat("the problem ", text_of(size),
                " is not as long as those that are remembered, such as ", text_of(all.front().size),
                ". For other kinds of size, tune under another name");
}

std::vector<const solved_problem*> by_nearness(const std::vector<solved_problem>& all,
                                               const jit::problem_size& size,
                                               std::string_view name) {
  for (const std::string& why : {fault_of(size), fault_of(size, all)}) {
    if (!why.empty()) throw error(concat("cannot find a winner of ", std::quoted(name), ": ", why));
  }
  const std::vector<double> wanted = logarithms_of(size);
  std::vector<std::pair<double, const solved_problem*>> apart;
  apart.reserve(all.size());
  for (const solved_problem& each : all) {
    if (each.logarithms.size() != wanted.size()) continue;
    double sum = 0;
    for (std::size_t at = 0; at < wanted.size(); ++at)
      sum += std::abs(each.logarithms[at] - wanted[at]);
    apart.emplace_back(sum, &each);
  }
  std::ranges::sort(apart);
  std::vector<const solved_problem*> order(apart.size());
  std::ranges::transform(apart, order.begin(), [](const auto& any) { return any.second; });
  return order;
}

}  // namespace echelon::ECHELON_DETAIL
