#pragma once

// A type's layout as numbers that the host's compiler and NVRTC each work out, and that must agree.
// This file includes no library, which would make a bare kernel twenty times slower to compile.

#include <echelon/hierarchy/compiler.hpp>

namespace echelon::ECHELON_DETAIL {

/// A part that is 0 is not known.
struct type_layout {
  unsigned long long size;
  unsigned long long alignment;
  unsigned long long members;  // a hash of the kind and size of each, in order
};

template <class T>
concept complete = requires { sizeof(T); };

template <class T>
inline constexpr unsigned member_kind = __is_class(T) || __is_union(T) ? 1 : 2;
template <class T>
inline constexpr unsigned member_kind<T*> = 3;
template <>
inline constexpr unsigned member_kind<float> = 4;
template <>
inline constexpr unsigned member_kind<double> = 4;

/// Initialises one member and notes its type. It converts to no aggregate, so brace elision walks
/// into nested structs and arrays.
struct member_probe {
  unsigned long long* hash;

  template <class T>
    requires(!__is_aggregate(T))
  ECHELON_HOST_DEVICE constexpr operator T() const {
    *hash = (*hash ^ (sizeof(T) << 16 | alignof(T) << 4 | member_kind<T>)) * 0x100000001b3;
    return T{};
  }
};

inline constexpr unsigned most_probed_members = 64;

template <class T, class... Probes>
ECHELON_HOST_DEVICE constexpr unsigned long long hash_members() {
  unsigned long long hash = 1;
  if constexpr (sizeof...(Probes) < most_probed_members &&
                requires { T{Probes{}..., member_probe{}}; }) {
    hash = hash_members<T, Probes..., member_probe>();
  } else if constexpr (sizeof...(Probes) > 0) {
#ifndef __CUDACC_RTC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wconversion"
#endif
    [[maybe_unused]] const T probed{Probes{&hash}...};
#ifndef __CUDACC_RTC__
#pragma GCC diagnostic pop
#endif
  } else {
    hash = 0;
  }
  return hash;
}

template <unsigned long long>
struct constant_hash {};

template <class T>
concept has_hash = __is_aggregate(T) && requires { typename constant_hash<hash_members<T>()>; };

template <class T>
ECHELON_HOST_DEVICE constexpr type_layout layout_of() {
  if constexpr (!complete<T>) {
    return {0, 0, 0};
  } else if constexpr (has_hash<T>) {
    return {sizeof(T), alignof(T), hash_members<T>()};
  } else {
    return {sizeof(T), alignof(T), 0};
  }
}

template <class T>
ECHELON_HOST_DEVICE constexpr bool has_layout(type_layout host) {
  constexpr type_layout own = layout_of<T>();
  return own.size == 0 || (own.size == host.size && own.alignment == host.alignment &&
                           (own.members == 0 || host.members == 0 || own.members == host.members));
}

}  // namespace echelon::ECHELON_DETAIL
