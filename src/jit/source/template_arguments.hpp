#pragma once

#include <algorithm>
#include <echelon/jit/template_argument.hpp>

#include "jit/source/type_names.hpp"

namespace echelon::ECHELON_DETAIL {

/// It is also the hash and the equality of lists.
struct argument_access {
  /// Whether the compiler is to check that it is a type.
  static bool is_users(const jit::template_argument& any) { return any.type_ == nullptr; }

  static std::string text_of(const jit::template_argument& any) {
    if (is_users(any)) return any.text_;
    return any.is_value_ ? constant_text(*any.type_, any.value_) : *any.type_;
  }

  std::size_t operator()(template_arguments list) const {
    std::size_t hash = 0;
    for (const jit::template_argument& any : list) {
      hash = hash * 1000003 + any.value_.bits +
             (is_users(any) ? std::hash<std::string>()(any.text_)
                            : std::hash<const void*>()(any.type_));
    }
    return hash;
  }

  bool operator()(template_arguments one, template_arguments other) const {
    const auto whole = [](const jit::template_argument& any) {
      return std::tie(any.type_, any.value_.bits, any.is_value_, any.text_);
    };
    return std::ranges::equal(one, other, {}, whole, whole);
  }
};

}  // namespace echelon::ECHELON_DETAIL
