#pragma once

// The axes of a tuning's candidates, as numbers.

#include <cstdint>
#include <echelon/jit/candidate_label.hpp>
#include <unordered_map>
#include <vector>

namespace echelon::ECHELON_DETAIL {

struct space_axis {
  /// Else its values are only equal or not.
  bool is_ordered;
  /// One for each candidate.
  std::vector<double> values;
};

struct space_axes {
  std::size_t size;
  std::vector<space_axis> axes{};
};

/// Gives equal values equal numbers.
template <class T>
class numbering {
 public:
  double operator()(const T& value) {
    if constexpr (std::is_pointer_v<T> && !std::is_convertible_v<T, std::string_view>) {
      return number_of(std::to_string(reinterpret_cast<std::uintptr_t>(value)));
    } else {
      const std::optional<std::string> identity = detail::candidate_identity(value);
      if constexpr (requires { value == value ? 1 : 0; }) {
        if (!identity || std::is_member_pointer_v<T>) {
          std::size_t at = 0;
          while (at < distinct_.size() && !(distinct_[at] == value)) ++at;
          if (at == distinct_.size()) distinct_.push_back(value);
          return static_cast<double>(at);
        }
      }
      return number_of(detail::candidate_label(value, 0) + identity.value_or(""));
    }
  }

 private:
  double number_of(const std::string& text) {
    return static_cast<double>(texts_.try_emplace(text, texts_.size()).first->second);
  }

  std::unordered_map<std::string, std::size_t> texts_;
  std::vector<T> distinct_;
};

/// `each(f)` calls `f` with one part, of type `T`, of each candidate.
template <class T, class Each>
void add_axes(space_axes& space, const Each& each) {
  const auto add = [&](bool is_ordered, auto number_of) {
    std::vector<double> values;
    values.reserve(space.size);
    each([&](const T& part) { values.push_back(static_cast<double>(number_of(part))); });
    space.axes.push_back({is_ordered, std::move(values)});
  };
  if constexpr (std::is_arithmetic_v<T>) {
    const auto itself = [](T number) { return number; };
    add(true, itself);
  } else if constexpr (std::is_same_v<T, dim3>) {
    for (const auto axis : {&T::x, &T::y, &T::z}) {
      const auto extent = [=](const T& block) { return block.*axis; };
      add(true, extent);
    }
    const auto threads = [](const T& block) { return 1.0 * block.x * block.y * block.z; };
    add(true, threads);
  } else if constexpr (tuple_like<T>) {
    const auto add_part = [&]<std::size_t At>(std::integral_constant<std::size_t, At>) {
      const auto each_part = [&](auto take) {
        each([&](const T& whole) {
          using std::get;
          take(get<At>(whole));
        });
      };
      detail::add_axes<std::remove_cvref_t<std::tuple_element_t<At, T>>>(space, each_part);
    };
    const auto add_parts = [&]<std::size_t... At>(std::index_sequence<At...>) {
      (add_part(std::integral_constant<std::size_t, At>{}), ...);
    };
    add_parts(std::make_index_sequence<std::tuple_size<T>::value>{});
  } else {
    add(false, numbering<T>());
  }
}

template <class Range>
space_axes axes_of(const Range& candidates) {
  const auto each = [&](auto take) {
    for (const auto& candidate : candidates) take(candidate);
  };
  space_axes space{0};
  const auto count = [&](const auto&) { ++space.size; };
  each(count);
  detail::add_axes<std::remove_cvref_t<decltype(*std::begin(candidates))>>(space, each);
  return space;
}

}  // namespace echelon::ECHELON_DETAIL
