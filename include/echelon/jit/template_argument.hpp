#pragma once

#include <array>
#include <echelon/jit/signature.hpp>

namespace echelon::ECHELON_DETAIL {

struct argument_access;

/// A copy at an address that is never used again, even after a library is unloaded.
const std::string* with_own_address(const std::string& text);

template <class T>
ECHELON_PER_BINARY const std::string* lasting_name() {
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): the language makes this thread-safe
  static const std::string* const name = with_own_address(jit::type_name<T>());
  return name;
}

template <class T>
concept template_number = (std::is_integral_v<T> || std::is_enum_v<T>) && sizeof(T) <= sizeof(u64);

}  // namespace echelon::ECHELON_DETAIL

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
///
/// Template arguments in it are types, names and integers. A name that is no type is refused by the
/// compile.
[[nodiscard]] inline named_type type_named(std::string_view text) { return named_type(text); }

/// One of a functor's template arguments, for a list of them that is made at run time.
class template_argument {
 public:
  /// A type.
  template <class T>
  template_argument(type_tag<T>) : type_(detail::lasting_name<T>()) {}

  /// A type that is known as text.
  template_argument(const named_type& type) : text_(type.name()) {}

  /// An integer, a bool or an enum.
  template <detail::template_number T>
  template_argument(T value) : type_(detail::lasting_name<T>()), is_value_(true) {
    using number = typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>,
                                               std::type_identity<T>>::type;
    value_ = +static_cast<number>(value);
  }

 private:
  friend detail::argument_access;

  /// Null for a text.
  const std::string* type_ = nullptr;
  detail::given_size value_ = 0;
  bool is_value_ = false;
  std::string text_;
};

}  // namespace echelon::jit::inline ECHELON_RELEASE

namespace echelon::ECHELON_DETAIL {

using template_arguments = std::span<const jit::template_argument>;

/// What a call's `values` are as `template_arguments`.
template <class... Values>
auto listed(const Values&... values) {
  if constexpr (sizeof...(Values) == 1 &&
                (std::is_convertible_v<const Values&, template_arguments> && ...)) {
    return template_arguments(values...);
  } else {
    constexpr bool fit = (std::is_convertible_v<const Values&, jit::template_argument> && ...);
    static_assert(fit,
                  "echelon: a template argument is jit::type<T>, an integer, a bool or an enum, or "
                  "jit::type_named(text)");
    if constexpr (fit)
      return std::array<jit::template_argument, sizeof...(Values)>{values...};
    else
      return template_arguments();
  }
}

}  // namespace echelon::ECHELON_DETAIL
