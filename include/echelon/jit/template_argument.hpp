#pragma once

#include <echelon/jit/signature.hpp>

namespace echelon::jit::inline ECHELON_RELEASE {

/// The type of `type<T>`.
template <class T>
struct type_tag {};

/// Passes the type `T` to `program::specialize`.
template <class T>
ECHELON_PER_BINARY inline constexpr type_tag<T> type{};

}  // namespace echelon::jit::inline ECHELON_RELEASE

namespace echelon::ECHELON_DETAIL {

/// A constant expression of the integer or enum type named `type`.
std::string constant_text(const std::string& type, given_size value);

template <class T>
std::string template_argument(jit::type_tag<T>) {
  return jit::type_name<T>();
}

template <class T>
std::string template_argument(T value) {
  if constexpr (std::is_enum_v<T>) {
    return constant_text(jit::type_name<T>(), static_cast<std::underlying_type_t<T>>(value));
  } else {
    static_assert(std::is_integral_v<T> && sizeof(T) <= sizeof(u64),
                  "echelon: a template argument is jit::type<T>, an integer, a bool or an enum");
    return constant_text(jit::type_name<T>(), value);
  }
}

}  // namespace echelon::ECHELON_DETAIL
