#pragma once

#include <echelon/linkage.hpp>
#include <type_traits>
#include <vector>

namespace echelon::jit::inline ECHELON_RELEASE {

/// The sizes that a tuning is for, such as `{m, n, k}`. None is negative.
struct problem_size {
  /// Any number, so that braces take `int` beside `std::size_t`.
  struct number {
    /// Converts it.
    template <class T>
      requires std::is_arithmetic_v<T>
    number(T given) : value(static_cast<double>(given)) {}

    double value;  ///< as a `double`
  };

  /// No sizes.
  problem_size() = default;

  /// From numbers in braces.
  problem_size(std::initializer_list<number> given) {
    numbers.reserve(given.size());
    for (const number each : given) numbers.push_back(each.value);
  }

  /// From a range of numbers.
  template <class Range>
    requires requires(const Range& any) { number(*std::begin(any)); }
  problem_size(const Range& given) {
    for (const auto& each : given) numbers.push_back(number(each).value);
  }

  /// Whether the numbers are the same.
  bool operator==(const problem_size&) const = default;

  std::vector<double> numbers;  ///< in their order
};

}  // namespace echelon::jit::inline ECHELON_RELEASE
