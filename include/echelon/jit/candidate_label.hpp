#pragma once

// How a tuning candidate is shown, and how it is told from others.

#include <echelon/launch/print.hpp>
#include <optional>
#include <sstream>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace echelon::ECHELON_DETAIL {

template <class T>
concept tuple_like = requires { std::tuple_size<T>::value; };

template <class T>
concept streamable = requires(std::ostream& out, const T& any) { out << any; };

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
  } else if constexpr (streamable<T>) {
    std::ostringstream out;
    out << value;
    return out.str();
  } else if constexpr (std::is_enum_v<T>) {
    return std::to_string(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (tuple_like<T>) {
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
std::string plain_bytes([[maybe_unused]] const T& value) {
  if constexpr (std::is_floating_point_v<T>
                    ? sizeof(T) <= sizeof(double)
                    : std::is_aggregate_v<T> && std::has_unique_object_representations_v<T>) {
    return {reinterpret_cast<const char*>(&value), sizeof(T)};
  } else {
    return {};
  }
}

template <class T>
struct bytes_of {
  unsigned char at[sizeof(T)];
};

/// A constant expression cannot read padding.
template <class T, size_t At>
constexpr int copied_byte() {
  bytes_of<T> ones{};
  for (unsigned char& byte : ones.at) byte = 1;
  return __builtin_bit_cast(bytes_of<T>, __builtin_bit_cast(T, ones)).at[At];
}

template <class T, size_t At>
concept is_value_byte = requires { typename std::integral_constant<int, copied_byte<T, At>()>; };

template <class T, size_t... At>
constexpr bytes_of<T> marked(unsigned char value, unsigned char padding,
                             std::index_sequence<At...>) {
  return {{(is_value_byte<T, At> ? value : padding)...}};
}

template <auto>
struct value_tag {};

template <class T, unsigned char Padding>
using padded_with = value_tag<__builtin_bit_cast(
    T, detail::marked<T>(1, Padding, std::make_index_sequence<sizeof(T)>{}))>;

/// Not for a type with a pointer, a union or a bit-field, where other bytes cannot be read either.
template <class T>
concept has_known_padding = sizeof(T) <= 256 && is_value_byte<T, 0> &&
                            std::is_same_v<padded_with<T, 0>, padded_with<T, 255>>;

/// With the label, this tells a value from every other. Nothing if there is no way to.
template <class T>
std::optional<std::string> candidate_identity([[maybe_unused]] const T& value) {
  constexpr bool is_plain = std::is_aggregate_v<T> && std::is_trivially_copyable_v<T>;
  if constexpr (tuple_like<T> && !streamable<T>) {
    std::optional<std::string> all = "()";
    const auto add = [&](const std::optional<std::string>& part) {
      if (all && part) all->append(std::to_string(part->size())).append(":").append(*part);
      if (!part) all.reset();
    };
    const auto add_all = [&](const auto&... parts) {
      (add(detail::candidate_identity(parts)), ...);
    };
    std::apply(add_all, value);
    return all;
  } else if constexpr (is_plain && !printable<T>) {
    std::string bytes(reinterpret_cast<const char*>(&value), sizeof(T));
    if constexpr (std::has_unique_object_representations_v<T>) {
      return bytes;
    } else if constexpr (has_known_padding<T>) {
      constexpr auto counts = detail::marked<T>(1, 0, std::make_index_sequence<sizeof(T)>{});
      for (size_t at = 0; at < sizeof(T); ++at) bytes[at] = counts.at[at] != 0 ? bytes[at] : '\0';
      return bytes;
    } else {
      // Padding may then make equal values differ, which costs only another tuning.
      return streamable<T> || std::is_empty_v<T> ? "" : bytes;
    }
  } else if constexpr (printable<T> || streamable<T> || std::is_enum_v<T> ||
                       std::is_same_v<T, dim3> || requires { typename T::echelon_binder; }) {
    // A kernel is told by the code that is launched.
    return detail::plain_bytes(value);
  } else {
    return {};
  }
}

/// Whether `Test` holds for the type, or for any part of a tuple.
template <class T, template <class> class Test>
constexpr bool any_part() {
  if constexpr (tuple_like<T> && !streamable<T>) {
    return []<size_t... At>(std::index_sequence<At...>) {
      return (detail::any_part<std::remove_cvref_t<std::tuple_element_t<At, T>>, Test>() || ...);
    }(std::make_index_sequence<std::tuple_size<T>::value>{});
  } else {
    return Test<T>::value;
  }
}

template <class T>
struct is_named_by_place
    : std::bool_constant<!printable<T> && !std::is_same_v<T, dim3> && !std::is_integral_v<T> &&
                         !streamable<T> && !std::is_enum_v<T>> {};

/// Such a pointer prints as 1, and its address changes from run to run.
template <class T>
struct is_function_pointer : std::bool_constant<std::is_member_pointer_v<T> ||
                                                std::is_function_v<std::remove_pointer_t<T>>> {};

/// Its bytes do not identify it, and its own `operator<<` may leave a member out.
template <class T>
struct is_known_by_label : std::false_type {};
template <streamable T>
  requires(std::is_class_v<T> && !printable<T> && !std::is_convertible_v<T, std::string_view>)
struct is_known_by_label<T> : std::bool_constant < !requires {
  requires std::is_aggregate_v<T> && std::is_trivially_copyable_v<T>;
  requires std::has_unique_object_representations_v<T> || has_known_padding<T>;
}>{};

struct candidate_text {
  std::string label;
  /// Its label as the first of a list, if it has a part that is named by its place. Else empty.
  std::string placeless;
  std::optional<std::string> identity;
  /// What release 0.1 had in its place.
  std::string plain_bytes;
};

template <class T>
std::vector<candidate_text> texts_of(const std::vector<T>& values) {
  std::vector<candidate_text> all;
  all.reserve(values.size());
  for (const T& value : values) {
    all.push_back({detail::candidate_label(value, all.size()),
                   any_part<T, is_named_by_place>() ? detail::candidate_label(value, 0) : "",
                   detail::candidate_identity(value), detail::plain_bytes(value)});
  }
  return all;
}

}  // namespace echelon::ECHELON_DETAIL
