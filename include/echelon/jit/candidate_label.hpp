#pragma once

// How a tuning candidate is shown, and how it is told from others.

#include <echelon/launch/print.hpp>
#include <sstream>
#include <tuple>
#include <type_traits>
#include <utility>

namespace echelon::ECHELON_DETAIL {

/// What the value prints as, or its place in the list if it does not print.
template <class T>
std::string candidate_label(const T& value, size_t index) {
  if constexpr (printable<T>) {
    return echelon::to_string(value);
  } else if constexpr (std::is_same_v<T, dim3>) {
    return value.z == 1 ? detail::candidate_label(std::pair(value.x, value.y), index)
                        : detail::candidate_label(std::tuple(value.x, value.y, value.z), index);
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else if constexpr (requires(std::ostream& out, const T& any) { out << any; }) {
    std::ostringstream out;
    out << value;
    return out.str();
  } else if constexpr (std::is_enum_v<T>) {
    return std::to_string(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::string text;
    std::apply(
        [&](const auto&... parts) {
          ((text += (text.empty() ? "" : ", ") + detail::candidate_label(parts, index)), ...);
        },
        value);
    return '(' + text + ')';
  } else {
    return "candidate " + std::to_string(index);
  }
}

/// The value's bytes, if they are all there is to it: no padding and nothing owned.
template <class T>
std::string candidate_bytes([[maybe_unused]] const T& value) {
  if constexpr (std::is_floating_point_v<T>
                    ? sizeof(T) <= sizeof(double)
                    : std::is_aggregate_v<T> && std::has_unique_object_representations_v<T>) {
    return {reinterpret_cast<const char*>(&value), sizeof(T)};
  } else {
    return {};
  }
}

}  // namespace echelon::ECHELON_DETAIL
