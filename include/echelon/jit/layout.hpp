#pragma once

// A type's layout as numbers that the host's compiler and NVRTC each work out, and that must agree.
// This file includes no library, which would make a bare kernel twenty times slower to compile.
// It is C++17, as the source that it is compiled with may be.

#include <echelon/hierarchy/compiler.hpp>

namespace echelon::ECHELON_DETAIL {

/// A part that is 0 is not known.
struct type_layout {
  unsigned long long size;
  unsigned long long alignment;
  unsigned long long members;  // a hash of the kind and size of each, in order
};

template <class T, class = decltype(sizeof 0)>
inline constexpr bool is_complete = false;
template <class T>
inline constexpr bool is_complete<T, decltype(sizeof(T))> = true;

template <class T>
inline constexpr unsigned member_kind = __is_class(T) || __is_union(T) ? 1 : 2;
template <class T>
inline constexpr unsigned member_kind<T*> = 3;
template <>
inline constexpr unsigned member_kind<float> = 4;
template <>
inline constexpr unsigned member_kind<double> = 4;

template <bool>
struct only_if {};
template <>
struct only_if<true> {
  using type = int;
};

/// Initialises one member and notes its type. It converts to no aggregate, so brace elision walks
/// into nested structs and arrays. With `Braced` it stands in braces of its own, and so notes only
/// the start of a nested one.
template <bool Braced>
struct member_probe {
  unsigned long long* hash;

  template <class T, typename only_if<!__is_aggregate(T) && !(Braced && __is_class(T))>::type = 0>
  ECHELON_HOST_DEVICE constexpr operator T() const {
    *hash = (*hash ^ (sizeof(T) << 16 | alignof(T) << 4 | member_kind<T>)) * 0x100000001b3;
    return T{};
  }
};

#ifndef __CUDACC_RTC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wconversion"
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wbraced-scalar-init"
#endif
#endif

/// As many probes as it has arguments.
template <bool... Braced>
struct probes {
  static constexpr unsigned count = sizeof...(Braced);

  template <bool... More>
  ECHELON_HOST_DEVICE constexpr probes<Braced..., More...> operator+(probes<More...>) const {
    return {};
  }
};

template <class T, bool... Braced, typename only_if<!(Braced || ...)>::type = 0>
ECHELON_HOST_DEVICE constexpr auto hash_of(probes<Braced...>, unsigned long long hash)
    -> decltype(void(T{member_probe<Braced>{}...}), 0ULL) {
  [[maybe_unused]] const T probed{member_probe<Braced>{&hash}...};
  return hash;
}

template <class T, bool... Braced, typename only_if<(Braced || ...)>::type = 0>
ECHELON_HOST_DEVICE constexpr auto hash_of(probes<Braced...>, unsigned long long hash)
    -> decltype(void(T{{member_probe<Braced>{}}...}), 0ULL) {
  [[maybe_unused]] const T probed{{member_probe<Braced>{&hash}}...};
  return hash;
}

#ifndef __CUDACC_RTC__
#pragma GCC diagnostic pop
#endif

template <class T, class Probes, class = unsigned long long>
inline constexpr bool takes_probes = false;
template <class T, class Probes>
inline constexpr bool takes_probes<T, Probes, decltype(detail::hash_of<T>(Probes{}, 0))> = true;

inline constexpr unsigned most_probed_members = 1023;

/// `Have`, and as many more as `T` takes. The steps double while they fit, and then halve.
template <class T, class Have, class Step>
ECHELON_HOST_DEVICE constexpr auto most_probes() {
  if constexpr (Step::count > most_probed_members || !takes_probes<T, decltype(Have{} + Step{})>) {
    return Have{};
  } else {
    using doubled = decltype(detail::most_probes<T, Have, decltype(Step{} + Step{})>());
    using one_more = decltype(doubled{} + Step{});
    if constexpr (takes_probes<T, one_more>)
      return one_more{};
    else
      return doubled{};
  }
}

template <class T>
ECHELON_HOST_DEVICE constexpr unsigned long long hash_members() {
  constexpr auto values = detail::most_probes<T, probes<>, probes<false>>();
  if constexpr (values.count == 0) {
    return 0;
  } else if constexpr (values.count < most_probed_members) {
    return detail::hash_of<T>(values, 1);
  } else {
    return detail::hash_of<T>(detail::most_probes<T, probes<>, probes<true>>(),
                              detail::hash_of<T>(values, 1));
  }
}

template <class T, class = int>
inline constexpr bool has_hash = false;
template <class T>
inline constexpr bool has_hash<T, typename only_if<hash_members<T>() != 0>::type> = true;

template <class T>
ECHELON_HOST_DEVICE constexpr type_layout layout_of() {
  if constexpr (!is_complete<T>) {
    return {0, 0, 0};
  } else {
    type_layout layout{sizeof(T), alignof(T), 0};
    if constexpr (__is_aggregate(T)) {
      if constexpr (has_hash<T>) {
        constexpr unsigned long long members = hash_members<T>();
        layout.members = members;
      }
    }
    return layout;
  }
}

template <class T>
ECHELON_HOST_DEVICE constexpr bool has_layout(type_layout host) {
  constexpr type_layout own = layout_of<T>();
  return own.size == 0 || (own.size == host.size && own.alignment == host.alignment &&
                           (own.members == 0 || host.members == 0 || own.members == host.members));
}

}  // namespace echelon::ECHELON_DETAIL
