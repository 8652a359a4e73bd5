#pragma once

#include <echelon/error.hpp>
#include <echelon/linkage.hpp>
#include <tuple>
#include <vector>

namespace echelon::ECHELON_DETAIL {

/// The product of the sizes. Throws if one is 0, or if it is past the limit.
std::size_t count_combinations(std::initializer_list<std::size_t> sizes);

template <class Range>
auto values_of(const Range& range) {
  std::vector<std::remove_cvref_t<decltype(*std::begin(range))>> values;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): a range may have no size
  for (const auto& value : range) values.push_back(value);
  return values;
}

template <class... T>
std::vector<std::tuple<T...>> product_of(const std::vector<T>&... axes) {
  const std::size_t count = count_combinations({axes.size()...});
  std::vector<std::tuple<T...>> all;
  all.reserve(count);
  for (std::size_t at = 0; at < count; ++at) {
    std::size_t stride = count;
    const auto place = [&](std::size_t size) { return at / (stride /= size) % size; };
    all.push_back(std::tuple<T...>{axes[place(axes.size())]...});  // braces keep the order
  }
  return all;
}

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// Every way to take one value from each axis, as a vector of tuples in which the last changes
/// fastest. Throws `error` if an axis is empty, or if there are over 1,048,576.
///
/// The axes are all ranges, or all lists in braces.
template <class... Axes>
  requires(sizeof...(Axes) > 0)
[[nodiscard]] auto combinations(const Axes&... axes) {
  return detail::product_of(detail::values_of(axes)...);
}

/// `combinations` for axes in braces.
template <class... T>
  requires(sizeof...(T) > 0)
[[nodiscard]] auto combinations(std::initializer_list<T>... axes) {
  return detail::product_of(detail::values_of(axes)...);
}

}  // namespace echelon::jit::inline ECHELON_RELEASE
