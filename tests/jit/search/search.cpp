// The search, on spaces whose best is known.
#include <array>
#include <cmath>
#include <list>
#include <numeric>
#include <random>
#include <set>

#include "support/jit.hpp"

namespace {

enum class method : char { rows, columns, tiles, strips };

struct named {
  std::string name;

  bool operator==(const named&) const = default;
};

struct opaque {
  std::string name;
};

std::vector<int> up_to(int last) {
  std::vector<int> all(static_cast<std::size_t>(last));
  std::iota(all.begin(), all.end(), 1);
  return all;
}

/// The first `most` places that a search gives.
template <class T>
std::vector<std::size_t> tried(const std::vector<T>& space, auto time_of, unsigned seed,
                               std::size_t most, std::size_t batch = 8) {
  jit::search search(space, seed);
  std::vector<std::size_t> order;
  for (std::vector<std::size_t> next;
       order.size() < most && !(next = search.next(batch)).empty();) {
    for (const std::size_t at : next) search.report(at, std::apply(time_of, space[at]));
    order.insert(order.end(), next.begin(), next.end());
  }
  return order;
}

template <class T>
bool finds(const std::vector<T>& space, auto time_of, const T& best, std::size_t within) {
  return std::ranges::all_of(std::array{1U, 2U}, [&](unsigned seed) {
    return std::ranges::any_of(tried(space, time_of, seed, within),
                               [&](std::size_t at) { return space[at] == best; });
  });
}

}  // namespace

TEST_CASE("a search gives each candidate once, whatever is asked and reported") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): seeded on purpose
  for (unsigned round = 0; round < 30; ++round) {
    // With repeats, and with axes that do not vary.
    std::vector<std::array<unsigned long, 3>> space(round < 3 ? round : random() % 60);
    for (auto& one : space) one = {random() % (1 + round % 5), random() % (1 + round % 2) * 48, 7};
    jit::search search(space, round);
    std::set<std::size_t> taken;
    while (taken.size() < space.size()) {
      const std::size_t count = random() % 20;
      const std::vector<std::size_t> batch = search.next(count);
      REQUIRE(batch.size() == std::min(count, space.size() - taken.size()));
      for (const std::size_t at : batch) {
        REQUIRE((at < space.size() && taken.insert(at).second));
        if (random() % 3 == 0) continue;
        const double time = std::pow(10.0, static_cast<double>(random() % 600) - 300);
        search.report(at, random() % 4 == 0 ? std::nullopt : std::optional(time));
      }
      const std::size_t unasked = random() % space.size();
      search.report(unasked, 1.0);
      taken.insert(unasked);
    }
    CHECK(search.next(SIZE_MAX).empty());
  }
  CHECK(jit::search(up_to(500)).next(SIZE_MAX).size() == 500);
}

TEST_CASE("a search's choices follow from its seed, and not from the unit of time") {
  const auto space = jit::combinations(up_to(12), up_to(12), up_to(12));
  const auto in = [](double unit) {
    return [=](int x, int y, int z) { return unit * (1 + std::abs(x - 4) + y * z); };
  };
  CHECK(tried(space, in(1), 5, 24) == tried(space, in(1024), 5, 24));
  CHECK(tried(space, in(1), 5, 24) != tried(space, in(1), 6, 24));
}

TEST_CASE("a search finds the best of thousands in under a hundred tries, against its hunches") {
  const auto space = jit::combinations(
      std::vector{32, 48, 64, 80, 96, 112, 128, 256}, up_to(8), up_to(8), std::vector{false, true},
      std::vector{method::rows, method::columns, method::tiles, method::strips});
  const auto time_of = [](int threads, int x, int y, bool is_on, method way) {
    return (1 + std::abs(threads - 80) / 64.0) * (1 + std::abs(x - 2) / 4.0) *
           (1 + std::abs(y - 3) / 4.0) * (is_on ? 1.3 : 1) * (way == method::columns ? 1 : 1.4);
  };
  CHECK(finds(space, time_of, {80, 2, 3, false, method::columns}, 96));
}

TEST_CASE("a search learns where candidates fail, though nine of ten do") {
  const auto space = jit::combinations(up_to(10), up_to(10), up_to(10));
  const auto time_of = [](int x, int y, int z) {
    return x > 2 || y > 5 ? std::nullopt
                          : std::optional(1.0 + std::abs(z - 4) + (3 - x) + std::abs(y - 2));
  };
  CHECK(finds(space, time_of, {2, 2, 4}, 80));
}

TEST_CASE("failures that follow no rule do not keep a search from the best") {
  const auto space = jit::combinations(up_to(8), up_to(8), up_to(8), up_to(8));
  const auto time_of = [](int x, int y, int z, int w) {
    const bool fails =
        std::mt19937(static_cast<unsigned>(((x * 9 + y) * 9 + z) * 9 + w))() % 2 == 0;
    const int far = std::abs(x - 3) + std::abs(y - 6) + std::abs(z - 2) + std::abs(w - 5);
    return fails && far > 0 ? std::nullopt : std::optional(4.0 + far);
  };
  CHECK(finds(space, time_of, {3, 6, 2, 5}, 96));
}

TEST_CASE("a search finds the best of one long axis, one at a time") {
  const auto space = jit::combinations(up_to(300));
  const auto order = tried(space, [](int x) { return 10.0 + std::abs(x - 211); }, 1, 40, 1);
  CHECK(std::ranges::count(order, 210) == 1);
}

TEST_CASE("a search goes on learning past the reports that it keeps in its model") {
  const auto space = jit::combinations(up_to(30), up_to(30));
  jit::search search(space);
  for (std::size_t at = 0; at < space.size(); at += 4) {
    const auto [x, y] = space[at];
    search.report(at, 3 + std::hypot(x - 20, y - 10));
  }
  for (const std::size_t at : search.next(2))
    CHECK(std::hypot(get<0>(space[at]) - 20, get<1>(space[at]) - 10) < 3);
}

TEST_CASE("a bad report is refused, and changes nothing") {
  jit::search search(std::list{1, 2});
  CHECK(!search.best());
  search.report(0, std::nullopt);
  CHECK(!search.best());
  for (const double time : {0.0, -1.0, double{NAN}, double{INFINITY}})
    CHECK_THROWS_WITH(search.report(1, time), says("candidate 1", "positive and finite"));
  CHECK_THROWS_WITH(search.report(2, 1.0), says("candidate 2", "only 2"));
  CHECK(search.next(5) == std::vector<std::size_t>{1});
  search.report(1, 2.0);
  CHECK(search.best() == 1);
  search.report(0, 1.0);
  const jit::search moved(std::move(search));
  CHECK(moved.best() == 0);
}

TEST_CASE("any type can be a part of a search's candidates") {
  using chooser = int (*)();
  const chooser one = [] { return 1; };
  const chooser two = [] { return 2; };
  const auto space = jit::combinations(
      std::vector<dim3>{{8, 8}, {16, 8}, {32, 8}}, std::vector<std::string>{"a", "b", "c"},
      std::vector<named>{{"x"}, {"y"}, {"z"}}, std::vector{one, two}, std::vector<opaque>(1),
      std::vector{std::pair(0.5, 'a'), std::pair(double{NAN}, 'b')}, std::vector{"p", "q", "r"});
  const auto time_of = [](dim3 block, const std::string& text, const named& own, chooser choose,
                          const opaque&, std::pair<double, char> pair, const char* letter) {
    return (block.x == 16 ? 1.0 : 2) + (text == "b" ? 0 : 1) + (own.name == "z" ? 0 : 1) +
           choose() + (pair.second == 'a' ? 0 : 1) + (*letter == 'q' ? 0 : 1);
  };
  for (const unsigned seed : {1U, 2U, 3U}) {
    CHECK(std::ranges::any_of(tried(space, time_of, seed, 40),
                              [&](std::size_t at) { return std::apply(time_of, space[at]) == 2; }));
  }
}
