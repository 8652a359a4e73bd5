// bench_search [FOLDER [SEEDS]]
//
// How near jit::search gets to the best of each recorded space in FOLDER, what it costs in a space
// of a million, and what jit::winners costs. It needs no GPU. A space is a .csv file with a line of
// names and then a line for each candidate: its numbers, and under `milliseconds` its time or
// nothing.
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <echelon/jit.hpp>
#include <filesystem>
#include <numeric>
#include <random>
#include <ranges>
#include <set>
#include <span>

#include "jit/support/files.hpp"
#include "support/model_driver.hpp"
#include "support/text.hpp"

namespace {

namespace detail = echelon::detail;
namespace jit = echelon::jit;

constexpr std::size_t batch = 16;
constexpr std::array<std::size_t, 3> marks{50, 100, 200};
using ratios = std::array<double, marks.size()>;

struct recorded_space {
  /// An axis that is always 0 counts for nothing.
  std::vector<std::array<double, 32>> candidates;
  std::vector<std::optional<double>> times;
};

std::vector<std::string_view> cells_of(std::string_view line) {
  std::vector<std::string_view> cells;
  for (const auto cell : std::views::split(line, ',')) {
    const std::string_view text = detail::trim({cell.begin(), cell.end()});
    const bool is_quoted = text.size() > 1 && text.front() == '"' && text.back() == '"';
    cells.push_back(is_quoted ? text.substr(1, text.size() - 2) : text);
  }
  return cells;
}

recorded_space read_space(const std::filesystem::path& file) {
  const std::string text = detail::read_named_file(file, 1U << 30U);
  const std::vector<std::string_view> lines = detail::split(text, "\r\n");
  const auto refuse = [&](const auto&... why) {
    throw std::runtime_error(detail::concat(file, ": ", why...));
  };
  const auto names = cells_of(lines.empty() ? "" : lines.front());
  const auto axes =
      static_cast<std::size_t>(std::ranges::find(names, "milliseconds") - names.begin());
  if (axes == names.size()) refuse("its first line has no \"milliseconds\" after a comma");
  recorded_space space;
  if (axes > std::tuple_size_v<decltype(space.candidates)::value_type>) refuse("too many axes");
  for (const std::string_view line : std::span(lines).subspan(1)) {
    std::vector<std::string_view> cells = cells_of(line);
    if (std::ranges::all_of(cells, [](std::string_view cell) { return cell.empty(); })) continue;
    cells.resize(axes + 1);
    const auto number = [&](std::size_t at) {
      const std::optional<double> value = detail::read_number<double>(cells[at]);
      if (!value) refuse(names[at], " is no number in the line ", line);
      return value.value_or(0);
    };
    auto& candidate = space.candidates.emplace_back();
    for (std::size_t at = 0; at < axes; ++at) candidate.at(at) = number(at);
    space.times.push_back(cells[axes].empty() ? std::nullopt : std::optional(number(axes)));
  }
  if (std::ranges::none_of(space.times, [](const auto& time) { return time.has_value(); }))
    refuse("no candidate has a time");
  return space;
}

std::vector<std::size_t> searched_order(const recorded_space& space, unsigned seed) {
  const std::size_t tries = std::min(marks.back(), space.times.size());
  jit::search search(space.candidates, seed);
  std::vector<std::size_t> order;
  while (order.size() < tries) {
    for (const std::size_t at : search.next(batch)) {
      search.report(at, space.times[at]);
      order.push_back(at);
    }
  }
  return order;
}

std::vector<std::size_t> random_order(const recorded_space& space, unsigned seed) {
  std::vector<std::size_t> order(space.times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(seed));
  return order;
}

ratios found_over_best(const recorded_space& space, unsigned seeds, auto order_of) {
  const auto least = [&](auto&& places) {
    double time = INFINITY;
    for (const std::size_t at : places) time = std::min(time, space.times[at].value_or(INFINITY));
    return time;
  };
  const double best = least(std::views::iota(std::size_t{0}, space.times.size()));
  ratios mean{};
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    const std::vector<std::size_t> order = order_of(space, seed);
    for (std::size_t at = 0; at < marks.size(); ++at)
      mean.at(at) +=
          least(std::span(order).first(std::min(marks.at(at), order.size()))) / best / seeds;
  }
  return mean;
}

void measure_quality(const std::filesystem::path& folder, unsigned seeds) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".csv") files.insert(entry.path());
  }
  if (files.empty()) throw std::runtime_error(detail::concat(folder, " has no .csv file"));
  const auto print = [](const std::string& name, const std::array<ratios, 2>& both) {
    std::printf("%-28s %6.3f %6.3f %6.3f    %6.3f %6.3f %6.3f\n", name.c_str(), both[0][0],
                both[0][1], both[0][2], both[1][0], both[1][1], both[1][2]);
  };
  std::printf("Found over best, as the mean of %u seeds, in batches of %zu\n", seeds, batch);
  std::printf("%-28s %-20s    At random\n", "", " jit::search");
  std::printf("%-28s %6d %6d %6d    %6d %6d %6d\n", "Tries", 50, 100, 200, 50, 100, 200);
  std::array<ratios, 2> mean{};
  for (const std::filesystem::path& file : files) {
    const recorded_space space = read_space(file);
    const std::array both{found_over_best(space, seeds, searched_order),
                          found_over_best(space, seeds, random_order)};
    print(file.stem(), both);
    for (std::size_t at = 0; at < 2 * marks.size(); ++at)
      mean.at(at % 2).at(at / 2) += both.at(at % 2).at(at / 2) / static_cast<double>(files.size());
  }
  print("Mean", mean);
}

using clock = std::chrono::steady_clock;

/// In milliseconds.
double since(clock::time_point start) {
  return std::chrono::duration<double, std::milli>(clock::now() - start).count();
}

void measure_cost() {
  const std::vector four{1, 2, 4, 8};
  const auto space = jit::combinations(four, four, four, four, four, four, four, four, four, four);
  clock::time_point start = clock::now();
  jit::search search(space);
  std::printf("%zu candidates of 10 axes: %.0f ms to begin", space.size(), since(start));
  std::vector<double> took;
  while (took.size() < 128) {
    start = clock::now();
    const std::vector<std::size_t> chosen = search.next(batch);
    took.push_back(since(start));
    for (const std::size_t at : chosen) {
      const auto bowl = [](auto... parts) {
        double aim = 0;
        double sum = 1;
        for (const int part : {parts...}) sum += std::abs(part - (aim += 0.7));
        return sum;
      };
      search.report(at, std::apply(bowl, space[at]));
    }
  }
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  std::printf(", and a batch of %zu takes %.0f ms at most and %.0f on average. Memory: %ld MB\n",
              batch, std::ranges::max(took), std::reduce(took.begin(), took.end()) / 128,
              used.ru_maxrss / 1024);
}

/// The tunings run on the tests' model of a driver.
void measure_winners() {
  const detail::scratch_folder folder;
  jit::set_cache_options({.directory = folder.path});
  model_driver model;
  const auto space = jit::combinations({1, 2, 3, 4}, {1, 2, 3, 4});
  for (int size = 64; size < 64 << 10; size *= 2) {
    const auto run = [&](int x, int y) { model.clock += 1 + (size / 64 + x) % 7 + y; };
    std::ignore = jit::tune(nullptr, "sizes", space, run, {.problem = {size, 4096, size / 2}});
  }
  const jit::winners best(nullptr, "sizes", space);
  constexpr int calls = 1'000'000;
  const clock::time_point start = clock::now();
  int found = 0;
  for (int call = 0; call < calls; ++call)
    found += best.nearest({call * 7919LL % 40000, 4096, call % 9973}) ? 1 : 0;
  std::printf("nearest among %zu problems of 3 numbers: %.0f ns\n", best.problems().size(),
              since(start) * 1e6 / found);
}

}  // namespace

int main(int argc, char** argv) try {
  const unsigned seeds = argc > 2 ? detail::read_number<unsigned>(argv[2]).value_or(0) : 20;
  if (argc > 3 || seeds == 0) throw std::runtime_error("usage: bench_search [FOLDER [SEEDS]]");
  if (argc > 1) measure_quality(argv[1], seeds);
  measure_cost();
  measure_winners();
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
