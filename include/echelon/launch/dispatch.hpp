#pragma once

#include <echelon/hierarchy/arithmetic.hpp>
#include <type_traits>

namespace echelon {
namespace ECHELON_DETAIL {

[[noreturn]] void refuse_dispatch(u64 size, u64 largest_bound);

template <auto... Bounds>
constexpr bool ascend() {
  u64 least = 0;
  return ((!detail::is_negative(Bounds) && static_cast<u64>(Bounds) >= least &&
           (least = static_cast<u64>(Bounds) + 1, true)) &&
          ...);
}

template <auto Bound, auto... Larger, class F>
ECHELON_PER_BINARY decltype(auto) dispatch_from(u64 size, F& f) {
  constexpr auto most = static_cast<u64>(Bound);
  if constexpr (sizeof...(Larger) > 0) {
    if (size > most) return detail::dispatch_from<Larger...>(size, f);
  } else {
    if (size > most) refuse_dispatch(size, most);
  }
  return f(std::integral_constant<decltype(Bound), Bound>{});
}

}  // namespace ECHELON_DETAIL

/// Calls `f` with the first of the ascending `Bounds` that is at least `n`, as a
/// `std::integral_constant`, and gives what `f` returns. Throws `error` if none is that large.
template <detail::integer auto... Bounds, detail::integer N, class F>
ECHELON_PER_BINARY decltype(auto) dispatch(N n, F&& f) {
  static_assert(sizeof...(Bounds) > 0 && detail::ascend<Bounds...>(),
                "echelon: dispatch takes one or more bounds that ascend, and none is negative");
  return detail::dispatch_from<Bounds...>(
      detail::is_negative(+n) ? 0 : static_cast<detail::u64>(+n), f);
}

}  // namespace echelon
