// Device code as it is written for nvcc. `check` gives the line of the first claim that fails.
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <new>
#include <numeric>
#include <optional>
#include <ratio>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

struct fixed {
  int whole, part;
};

namespace std {
template <>
class numeric_limits<fixed> {
 public:
  static constexpr int digits = 31;
};
}  // namespace std

static_assert(std::numeric_limits<fixed>::digits == 31 &&
              std::numeric_limits<int>::max() == INT_MAX);
static_assert(FLT_MAX == std::numeric_limits<float>::max() &&
              DBL_MIN == std::numeric_limits<double>::min());
static_assert(FLT_EPSILON == std::numeric_limits<float>::epsilon() &&
              FLT_MIN == std::numeric_limits<float>::min());
static_assert(DBL_EPSILON == std::numeric_limits<double>::epsilon() &&
              DBL_MAX == std::numeric_limits<double>::max());
static_assert(sizeof(uint64_t) == 8 && UINT16_MAX == 65535 && std::is_same_v<std::int8_t, int8_t>);
static_assert(std::integral<std::size_t> && std::ratio<2, 4>::den == 2);
static_assert(std::tuple_size_v<std::array<int, 2>> == 2);
static_assert(std::is_same_v<std::tuple_element_t<1, std::pair<int, char>>, char>);
static_assert(std::is_same_v<decltype(std::pow(1.F, 2.0)), double>);
static_assert(std::is_same_v<decltype(std::sqrt(1.F)), float>);

#define CLAIM(...) \
  if (!(__VA_ARGS__)) return __LINE__

__device__ int qualified(int four) {
  CLAIM(std::sqrt(four) == 2 && std::fmod(7.F, four) == 3 && std::abs(-four) == 4);
  CLAIM(std::isinf(HUGE_VAL) && std::isnan(NAN) && std::fabs(std::cos(M_PI * four) - 1) < 1e-9);
  CLAIM(std::lerp(0.F, float(four), .5F) == 2 && std::div(9, four).rem == 1);
  CLAIM(std::fabs(std::hypot(3.F, float(four), 12.F) - 13) < 1e-5F);
  const std::complex<float> z(3, four);
  CLAIM(std::abs(z) == 5 && std::norm(z) == 25 && std::conj(z).imag() == -4);

  std::array<int, 3> values{1, four, 2};
  std::sort(values.begin(), values.end(), std::greater<>());
  const auto [first, second, third] = values;
  CLAIM(first == 4 && second == 2 && third == 1 && std::span(values).last(1)[0] == 1);
  int moved[3];
  std::move(values.begin(), values.end(), moved);
  CLAIM(std::accumulate(std::begin(moved), std::end(moved), 0) == 7);
  std::memset(moved, 0, sizeof moved);
  std::memcpy(moved, &four, sizeof four);
  CLAIM(moved[0] == 4 && moved[1] == 0);
  static_assert(offsetof(fixed, part) == 4);
  CLAIM(std::clamp(9, 0, four) == 4 && std::max({1, four, 2}) == 4);

  auto both = std::make_tuple(four, 2.F);
  CLAIM(std::get<0>(std::move(both)) == 4 && std::optional<int>().value_or(four) == 4);
  CLAIM(std::popcount(3U * four) == 2 && std::bit_cast<std::uint32_t>(four / 4.F) == 0x3f800000);
  CLAIM(std::holds_alternative<int>(std::variant<float, int>(four)));
  assert(four == 4);
  if (four != 4) std::printf("%d\n", four);
  return 0;
}

namespace open {
using namespace std;

__device__ int unqualified(int four) {
  CLAIM(sqrt(float(four)) == 2 && sqrt(four) == 2 && pow(2.F, double(four)) == 16);
  CLAIM(min(four, 5) == 4 && max(1.F, float(four)) == 4 && abs(-4.F * four) == 16);
  CLAIM(abs(complex<float>(3, four)) == 5 && numeric_limits<size_t>::digits == 64);
  int other = 1;
  swap(four, other);
  CLAIM(four == 1 && get<0>(make_pair(other, 1)) == 4);
  return 0;
}
}  // namespace open

__global__ void check(int* failed_line, int four) {
  failed_line[0] = qualified(four);
  failed_line[1] = open::unqualified(four);
}
