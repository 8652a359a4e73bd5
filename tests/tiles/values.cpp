// `values`, `map` and `indexed`, as a user has them.
#include <cmath>
#include <numeric>

#include "support/test.hpp"

TEST_CASE("a map gives the function of each place, in the function's type") {
  const ec::values<int, 4> counts{1, 2, 3, 4};
  ec::values<float, 4> weights{};
  weights[2] = 0.5F;
  const auto products =
      ec::map([](int count, float weight) { return count * double{weight}; }, counts, weights);
  static_assert(std::is_same_v<decltype(products), const ec::values<double, 4>>);
  static_assert(products.size() == 4);
  CHECK(std::vector(products.begin(), products.end()) == std::vector<double>{0, 0, 1.5, 0});

  const auto sums = ec::map(ec::plus{}, counts, ec::map([](auto x) { return 10 * x; }, counts));
  CHECK(std::accumulate(sums.begin(), sums.end(), 0) == 110);
  CHECK(ec::map(ec::plus{}, counts, weights)[2] == 3.5F);
}

TEST_CASE("minimum and maximum of indexed values take the lowest index of a tie, in either order") {
  using at = ec::indexed<float>;
  const auto both_ways = [](auto op, at one, at other) {
    CHECK(op(one, other).index == op(other, one).index);
    return op(one, other).index;
  };
  CHECK(both_ways(ec::maximum{}, {1, 7}, {2, 9}) == 9);
  CHECK(both_ways(ec::minimum{}, {1, 7}, {2, 3}) == 7);
  CHECK(both_ways(ec::maximum{}, {2, 7}, {2, 3}) == 3);
  CHECK(both_ways(ec::minimum{}, {2, 7}, {2, 1ULL << 40}) == 7);
  CHECK(both_ways(ec::maximum{}, {NAN, 0}, {-INFINITY, 5}) == 5);
  CHECK(both_ways(ec::minimum{}, {NAN, 4}, {NAN, 2}) == 2);

  const ec::indexed<float, int> narrow{3, 1};
  CHECK(ec::maximum{}(at{2, 0}, narrow) == at{3, 1});
  static_assert(!std::is_convertible_v<at, ec::indexed<float, int>>);
}
