#pragma once

#include <echelon/jit/signature.hpp>

namespace echelon::jit::inline ECHELON_RELEASE {

/// The type of `type<T>`.
template <class T>
struct type_tag {};

/// Passes the type `T` to `program::specialize`.
template <class T>
ECHELON_PER_BINARY inline constexpr type_tag<T> type{};

/// What `type_named` gives.
class named_type {
 public:
  /// What `type_named` does.
  explicit named_type(std::string_view text);

  /// The text, on one line. It is safe to put into a source.
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
};

/// Passes a type that is known only as text, such as `float`, to `program::specialize`. Throws
/// `error` unless the text has the form of one type.
[[nodiscard]] inline named_type type_named(std::string_view text) { return named_type(text); }

}  // namespace echelon::jit::inline ECHELON_RELEASE

namespace echelon::ECHELON_DETAIL {

/// A constant expression of the integer or enum type named `type`.
std::string constant_text(const std::string& type, given_size value);

struct argument_text {
  std::string text;
  /// The compiler is to check that it is a type.
  bool is_users = false;
};

template <class T>
argument_text template_argument(jit::type_tag<T>) {
  return {jit::type_name<T>()};
}

inline argument_text template_argument(const jit::named_type& type) { return {type.name(), true}; }

template <class T>
argument_text template_argument(T value) {
  if constexpr (std::is_enum_v<T>) {
    return {constant_text(jit::type_name<T>(), static_cast<std::underlying_type_t<T>>(value))};
  } else {
    static_assert(std::is_integral_v<T> && sizeof(T) <= sizeof(u64),
                  "echelon: a template argument is jit::type<T>, an integer, a bool or an enum, or "
                  "jit::type_named(text)");
    return {constant_text(jit::type_name<T>(), value)};
  }
}

}  // namespace echelon::ECHELON_DETAIL
