#pragma once

#include <echelon/jit/candidate_call.hpp>
#include <echelon/jit/combinations.hpp>
#include <echelon/jit/problem_size.hpp>
#include <echelon/launch/stream.hpp>
#include <string_view>

namespace echelon::ECHELON_DETAIL {

/// What is remembered of one problem.
struct solved_problem {
  jit::problem_size size;
  /// Of its numbers.
  std::vector<double> logarithms;
  /// Places of the candidates that ran, fastest first.
  std::vector<size_t> ranking;
};

std::vector<solved_problem> solved_problems(CUstream stream, std::string_view name,
                                            const std::vector<candidate_text>& candidates);

/// Those with as many numbers as `size`, the nearest first. Throws if that is no valid size, or if
/// all have another number of them.
std::vector<const solved_problem*> by_nearness(const std::vector<solved_problem>& all,
                                               const jit::problem_size& size,
                                               std::string_view name);

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// The remembered results of `tune` under one name, for each of its `problem`s. Any number of
/// threads may ask one.
///
/// It does not see the kernel, so a problem's winner is that of the code, and the `cold_cache`,
/// with which it was last tuned.
template <class T>
class winners {
 public:
  /// Reads what the cache, and any shipped one, now holds for the model of the stream's GPU. It
  /// compiles and launches nothing. Only candidates that are in `space` are ever given.
  template <class Range>
  winners(any_stream stream, std::string_view name, const Range& space) : name_(name) {
    const std::vector<T> values = detail::values_of(space);
    solved_ = detail::solved_problems(stream.handle, name, detail::texts_of(values));
    for (detail::solved_problem& problem : solved_) {
      for (std::size_t& place : problem.ranking) {
        candidates_.push_back(values[place]);
        place = candidates_.size() - 1;
      }
    }
  }

  /// The fastest candidate of the nearest problem: that for which the product of the ratios to
  /// `size`, each taken as at least 1, is least. Nothing if none is remembered. Throws `error` if a
  /// number is negative or not finite, or if the remembered problems have more or fewer.
  ///
  /// So 320 is nearer to 1,000 than to 100. A 0 counts as a very small number, and `{}` asks for a
  /// tuning that had no `problem`.
  [[nodiscard]] std::optional<T> nearest(const problem_size& size) const {
    return nearest(size, [](const T&) { return true; });
  }

  /// The same among those for which `is_legal` holds, which takes a candidate or a tuple's parts.
  /// If it holds for none that was timed on the nearest problem, the next nearest is asked.
  template <class Test>
  [[nodiscard]] std::optional<T> nearest(const problem_size& size, Test is_legal) const {
    static_assert(detail::takes_candidate<Test, T>,
                  "echelon: nearest's is_legal takes a candidate or the parts of a tuple");
    for (const detail::solved_problem* problem : detail::by_nearness(solved_, size, name_)) {
      for (const std::size_t place : problem->ranking) {
        const T& candidate = candidates_[place];
        if (detail::call_with(is_legal, candidate)) return candidate;
      }
    }
    return {};
  }

  /// The problems that have a winner.
  [[nodiscard]] std::vector<problem_size> problems() const {
    std::vector<problem_size> all;
    for (const detail::solved_problem& problem : solved_) {
      if (!problem.ranking.empty()) all.push_back(problem.size);
    }
    return all;
  }

 private:
  std::string name_;
  /// Their rankings hold places in `candidates_`.
  std::vector<detail::solved_problem> solved_;
  std::vector<T> candidates_;
};

/// `T` is the type of the space's candidates.
template <class Stream, class Range>
winners(const Stream&, std::string_view, const Range& space)
    -> winners<std::remove_cvref_t<decltype(*std::begin(space))>>;

}  // namespace echelon::jit::inline ECHELON_RELEASE
