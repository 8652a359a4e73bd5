#include <algorithm>
#include <echelon/jit/tune.hpp>
#include <iomanip>

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// The compiler's first error if there is one, else the first line.
std::string_view gist(std::string_view failure) {
  const std::vector<std::string_view> lines = split(failure, "\n");
  const auto found = std::ranges::find_if(
      lines, [](std::string_view line) { return line.find("error: ") != std::string_view::npos; });
  return found != lines.end() ? *found : failure.substr(0, failure.find('\n'));
}

}  // namespace

std::string ranking_table(const std::vector<jit::trial<size_t>>& trials) {
  constexpr std::string_view heading = "candidate";
  size_t widest = heading.size();
  for (const auto& trial : trials) widest = std::max(widest, trial.label.size());
  const auto cell = [&](std::string_view text) {
    return concat(std::left, std::setw(static_cast<int>(widest + 2)), text);
  };

  std::string table = cell(heading) + "median ms  of best\n";
  for (const auto& trial : trials) {
    const double best = trials.front().milliseconds;
    table += cell(trial.label);
    table += trial.failure.empty() ? concat(std::fixed, std::setprecision(4), std::setw(9),
                                            trial.milliseconds, std::setprecision(2), std::setw(9),
                                            best > 0 ? trial.milliseconds / best : 1.0, '\n')
                                   : concat("failed: ", gist(trial.failure), '\n');
  }
  return table;
}

}  // namespace echelon::ECHELON_DETAIL
