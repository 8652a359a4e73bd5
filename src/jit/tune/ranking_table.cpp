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

std::string ranking_table(const jit::tuning<size_t>& result) {
  constexpr std::string_view heading = "candidate";
  size_t widest = heading.size();
  for (const auto* rows : {&result.ranked, &result.failed, &result.untried}) {
    for (const auto& row : *rows) widest = std::max(widest, row.label.size());
  }
  const auto cell = [&](std::string_view text) {
    return concat(std::left, std::setw(static_cast<int>(widest + 2)), text);
  };

  std::string table = cell(heading) + "median ms  of best  spread  runs\n";
  for (size_t at = 0; const auto& row : result.ranked) {
    const double best = result.ranked.front().milliseconds;
    table +=
        concat(cell(row.label), std::fixed, std::setprecision(4), std::setw(9), row.milliseconds,
               std::setprecision(2), std::setw(9), best > 0 ? row.milliseconds / best : 1.0);
    // The program may have changed `ranked`.
    const jit::timing timing =
        result.timings.size() == result.ranked.size() ? result.timings[at++] : jit::timing{};
    table += timing.runs == 0 ? "\n"
                              : concat(std::fixed, std::setprecision(1), std::setw(7),
                                       100 * timing.spread, '%', std::setw(6), timing.runs, '\n');
  }
  for (const auto& row : result.failed)
    table += concat(cell(row.label), "failed: ", gist(row.failure), '\n');
  for (const auto& row : result.untried) table += cell(row.label) + "not tried\n";
  if (result.tied) table += "The best two cannot be told apart.\n";
  if (!result.complete) table += "The budget ended first, so this is not remembered.\n";
  return table + result.note;
}

}  // namespace echelon::ECHELON_DETAIL
