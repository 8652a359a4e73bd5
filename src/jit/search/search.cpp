#include <algorithm>
#include <cmath>
#include <deque>
#include <echelon/jit/search.hpp>
#include <limits>
#include <map>
#include <numeric>
#include <random>

#include "jit/search/forecast.hpp"
#include "support/text.hpp"

namespace echelon {
namespace ECHELON_DETAIL {

/// It numbers the candidates in a shuffled order, so that any stretch of them is a fair sample.
class search_state {
 public:
  search_state(const space_axes& space, std::uint64_t seed)
      : random_(seed),
        places_(shuffled(space.size)),
        numbers_(space.size),
        is_taken_(space.size),
        landscape_(space, places_) {
    for (std::size_t at = 0; at < places_.size(); ++at) numbers_[places_[at]] = at;
    for (const trait& each : landscape_.traits()) weights_.push_back(each.weight);
  }

  std::vector<std::size_t> next(std::size_t count) {
    std::vector<std::size_t> batch;
    const auto give = [&](std::size_t at) {
      if (is_taken_[at]) return;
      is_taken_[at] = true;
      pending_.push_back(at);
      batch.push_back(places_[at]);
    };
    // A plan outlasts a batch only when the batch adds too little to be worth a new forecast.
    if (planned_.size() < count && !weights_.empty())
      plan(std::min(std::max(count, times_.size() / 16), most_planned));
    for (; batch.size() < count && !planned_.empty(); planned_.pop_front()) give(planned_.front());
    for (; batch.size() < count && swept_ < places_.size(); ++swept_) give(swept_);
    return batch;
  }

  void report(std::size_t place, std::optional<double> time) {
    if (place >= places_.size()) {
      throw error(concat("cannot report on candidate ", place, ": the search's space has only ",
                         places_.size()));
    }
    if (time && !(*time > 0 && std::isfinite(*time))) {
      throw error(concat("cannot report a time of ", *time, " for candidate ", place,
                         ": it must be positive and finite. For a failure, report std::nullopt"));
    }
    const std::size_t at = numbers_[place];
    times_[at] = time.value_or(never);
    is_taken_[at] = true;
    std::erase(planned_, at);
    if (const auto own = std::ranges::find(pending_, at); own != pending_.end())
      pending_.erase(own);
  }

  [[nodiscard]] std::optional<std::size_t> best() const {
    const auto least =
        std::ranges::min_element(times_, {}, [](const auto& any) { return any.second; });
    if (least == times_.end() || least->second == never) return {};
    return places_[least->first];
  }

 private:
  /// The time of a failure.
  static constexpr double never = std::numeric_limits<double>::infinity();
  // These bound a plan's cost, whatever the size of the space and the number of reports.
  static constexpr std::size_t most_planned = 128;
  static constexpr std::size_t most_learned = 192;
  static constexpr std::size_t most_weighed = 1400;

  std::vector<std::size_t> shuffled(std::size_t size) {
    std::vector<std::size_t> all(size);
    std::iota(all.begin(), all.end(), 0);
    std::ranges::shuffle(all, random_);
    return all;
  }

  /// The reported ones to learn from, fastest first: the leaders, and a sample of the others.
  std::vector<std::size_t> evidence() {
    std::vector<std::pair<double, std::size_t>> ranked;
    ranked.reserve(times_.size());
    for (const auto& [at, time] : times_) ranked.emplace_back(time, at);
    std::ranges::sort(ranked);
    if (ranked.size() > most_learned) {
      std::ranges::shuffle(std::span(ranked).subspan(most_learned / 2), random_);
      ranked.resize(most_learned);
    }
    std::vector<std::size_t> all(ranked.size());
    std::ranges::transform(ranked, all.begin(), [](const auto& any) { return any.second; });
    return all;
  }

  /// The square of speed, which spreads out the fast, scaled to a mean of 0 and a variance of 1.
  [[nodiscard]] std::vector<measurement> scores_of(const std::vector<std::size_t>& ranked) const {
    std::vector<double> all;
    for (const std::size_t at : ranked) {
      if (times_.at(at) != never) all.push_back(std::pow(times_.at(ranked[0]) / times_.at(at), 2));
    }
    const auto count = static_cast<double>(std::max<std::size_t>(all.size(), 1));
    const double mean = std::reduce(all.begin(), all.end()) / count;
    for (double& each : all) each -= mean;
    const double deviation =
        std::sqrt(std::inner_product(all.begin(), all.end(), all.begin(), 0.0) / count) + 1e-9;
    // One failure says little of its neighbours, as the best is often just within a limit. Several
    // mark a region.
    std::vector<measurement> scores(ranked.size(), {.score = -2, .noise = 10});
    std::ranges::transform(all, scores.begin(), [&](double each) {
      return measurement{static_cast<float>(each / deviation)};
    });
    return scores;
  }

  /// Adds untaken candidates to choose from: half nearest to `leaders`, and half from anywhere.
  void add_choices(std::vector<std::size_t>& all, std::span<const std::size_t> leaders) {
    const std::vector<std::uint8_t> steps = landscape_.steps_from(leaders);
    std::vector<std::vector<std::size_t>> by_steps(UINT8_MAX + 1);
    std::vector<std::size_t> anywhere;
    for (std::size_t done = 0, at = random_() % steps.size(); done < steps.size(); ++done) {
      if (++at == steps.size()) at = 0;
      if (is_taken_[at]) continue;
      auto& group = anywhere.size() < most_weighed / 2 ? anywhere : by_steps[steps[at]];
      if (group.size() < most_weighed / 2) group.push_back(at);
    }
    const std::size_t most = all.size() + most_weighed;
    all.insert(all.end(), anywhere.begin(), anywhere.end());
    for (const auto& group : by_steps) all.insert(all.end(), group.begin(), group.end());
    all.resize(std::min(all.size(), most));
  }

  /// Each is the one that may well be the best, given that those before it will be known.
  void plan(std::size_t count) {
    planned_.clear();
    std::vector<std::size_t> all = evidence();
    const std::vector<measurement> scores = scores_of(all);
    const std::vector<std::size_t> leaders(
        all.begin(), all.begin() + std::min<std::ptrdiff_t>(std::ssize(all), 4));
    const trait_table known = landscape_.values_of(all);
    for (int step = 0; step < 3; ++step) refit(weights_, landscape_.traits(), known, scores);

    all.insert(all.end(),
               pending_.end() - std::min<std::ptrdiff_t>(std::ssize(pending_), most_planned),
               pending_.end());
    const std::size_t taken = all.size();
    add_choices(all, leaders);
    const trait_table table = landscape_.values_of(all);
    forecast expected(all.size());
    const auto learn = [&](std::size_t at) {
      expected.learn(at, likeness_to(at, table, weights_),
                     at < scores.size() ? scores[at] : measurement{expected.mean[at]});
    };
    for (std::size_t at = 0; at < taken; ++at) learn(at);

    // Hunches are soon outweighed by times. They sway every other choice, in case they are wrong.
    const float faith = std::exp(static_cast<float>(times_.size()) / -20);
    std::vector<float> bonus(all.size());
    for (std::size_t which = 0; which < table.size(); ++which) {
      for (std::size_t at = taken; at < all.size(); ++at)
        bonus[at] += faith * landscape_.traits()[which].hunch * table[which][at];
    }
    std::vector<std::size_t> open(all.size() - taken);
    std::iota(open.begin(), open.end(), taken);
    while (planned_.size() < count && !open.empty()) {
      const bool is_swayed = (taken + planned_.size()) % 2 == 0;
      const auto chosen = std::ranges::max_element(open, {}, [&](std::size_t at) {
        return expected.mean[at] + 2.5F * std::sqrt(expected.variance[at]) +
               (is_swayed ? bonus[at] : 0);
      });
      learn(*chosen);
      planned_.push_back(all[*chosen]);
      open.erase(chosen);
    }
  }

  std::mt19937_64 random_;
  /// From its own numbers to the space's, and back.
  std::vector<std::size_t> places_;
  std::vector<std::size_t> numbers_;
  /// Given or reported. All before `swept_` are.
  std::vector<bool> is_taken_;
  std::size_t swept_ = 0;
  landscape landscape_;
  /// One for each trait.
  std::vector<float> weights_;
  std::map<std::size_t, double> times_;
  /// Given and not reported, the oldest first.
  std::deque<std::size_t> pending_;
  std::deque<std::size_t> planned_;
};

}  // namespace ECHELON_DETAIL

jit::search::search(const detail::space_axes& space, std::uint64_t seed)
    : state_(std::make_unique<detail::search_state>(space, seed)) {}

jit::search::search(search&&) noexcept = default;
jit::search& jit::search::operator=(search&&) noexcept = default;
jit::search::~search() = default;

std::vector<std::size_t> jit::search::next(std::size_t count) { return state_->next(count); }

void jit::search::report(std::size_t place, std::optional<double> time) {
  state_->report(place, time);
}

std::optional<std::size_t> jit::search::best() const { return state_->best(); }

}  // namespace echelon
