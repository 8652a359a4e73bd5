#include <algorithm>
#include <echelon/jit/tuning.hpp>
#include <iomanip>
#include <span>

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

/// The program may have changed `ranked`.
jit::timing timing_of(const jit::tuning<part_labels>& result, size_t at) {
  return result.timings.size() == result.ranked.size() ? result.timings[at] : jit::timing{};
}

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  return concat(std::quoted(text, '"', '"'));
}

}  // namespace

std::string ranking_table(const jit::tuning<part_labels>& result) {
  const auto leaders = std::span(result.ranked).first(std::min<size_t>(result.ranked.size(), 10));
  const auto failures = std::span(result.failed).first(std::min<size_t>(result.failed.size(), 5));
  constexpr std::string_view heading = "candidate";
  size_t widest = heading.size();
  for (const auto rows : {leaders, failures}) {
    for (const auto& row : rows) widest = std::max(widest, row.label.size());
  }
  const auto cell = [&](std::string_view text) {
    return concat(std::left, std::setw(static_cast<int>(widest + 2)), text);
  };

  std::string table = cell(heading) + "median ms  of best  spread  runs\n";
  for (size_t at = 0; const auto& row : leaders) {
    const double best = leaders.front().milliseconds;
    table +=
        concat(cell(row.label), std::fixed, std::setprecision(4), std::setw(9), row.milliseconds,
               std::setprecision(2), std::setw(9), best > 0 ? row.milliseconds / best : 1.0);
    const jit::timing timing = timing_of(result, at++);
    table += timing.runs == 0 ? "\n"
                              : concat(std::fixed, std::setprecision(1), std::setw(7),
                                       100 * timing.spread, '%', std::setw(6), timing.runs, '\n');
  }
  for (const auto& row : failures)
    table += concat(cell(row.label), "failed: ", gist(row.failure), '\n');

  const auto earlier = static_cast<size_t>(
      std::ranges::count_if(result.untried, [](const auto& row) { return !row.failure.empty(); }));
  std::vector<std::string> rest;
  for (const auto& [count, what] :
       {std::pair(result.ranked.size() - leaders.size(), " slower"),
        std::pair(result.failed.size() - failures.size(), " more failed"),
        std::pair(earlier, " tried in earlier calls"),
        std::pair(result.untried.size() - earlier, " not tried")}) {
    if (count > 0) rest.push_back(concat(count, what));
  }
  if (!rest.empty()) table += concat("Not shown: ", join(rest, ", "), ".\n");
  if (result.tied) table += "The best two cannot be told apart.\n";
  if (!result.complete) table += "The budget or the trials ended first.\n";
  return table + result.note;
}

std::string ranking_csv(const jit::tuning<part_labels>& result) {
  std::string records;
  size_t parts = 0;
  const auto add = [&](const jit::trial<part_labels>& row, const std::string& rest) {
    parts = row.candidate.size();
    for (const std::string& part : parts == 0 ? part_labels{row.label} : row.candidate)
      records += csv_cell(part) + ',';
    records += rest + '\n';
  };
  for (size_t at = 0; const auto& row : result.ranked) {
    const jit::timing timing = timing_of(result, at++);
    add(row, concat(row.milliseconds, ',', timing.spread, ',', timing.runs, ','));
  }
  for (const auto& row : result.failed) add(row, ",,," + csv_cell(std::string(gist(row.failure))));
  for (const auto& row : result.untried)
    add(row, ",,," + (row.failure.empty() ? "not tried" : csv_cell(row.failure)));

  std::string names = parts == 0 ? "candidate," : "";
  for (size_t at = 1; at <= parts; ++at) names += concat("part ", at, ',');
  return names + "milliseconds,spread,runs,failure\n" + records;
}

}  // namespace echelon::ECHELON_DETAIL
