#pragma once

// A user's function takes a candidate, or the parts of a tuple.

#include <echelon/jit/candidate_label.hpp>

namespace echelon::ECHELON_DETAIL {

template <class Call, class T, class... Before>
constexpr bool takes_parts() {
  if constexpr (tuple_like<T>) {
    return []<size_t... At>(std::index_sequence<At...>) {
      return std::is_invocable_v<Call&, Before..., const std::tuple_element_t<At, T>&...>;
    }(std::make_index_sequence<std::tuple_size<T>::value>{});
  } else {
    return false;
  }
}

template <class Call, class T, class... Before>
concept takes_candidate =
    std::is_invocable_v<Call&, Before..., const T&> || detail::takes_parts<Call, T, Before...>();

template <class Call, class T, class... Before>
decltype(auto) call_with(Call& call, const T& candidate, Before&... before) {
  if constexpr (std::is_invocable_v<Call&, Before&..., const T&>) {
    return call(before..., candidate);
  } else if constexpr (detail::takes_parts<Call, T, Before&...>()) {
    return std::apply(
        [&](const auto&... parts) -> decltype(auto) { return call(before..., parts...); },
        candidate);
  }
}

}  // namespace echelon::ECHELON_DETAIL
