#pragma once

// Whether a const object of a type can still be written. NVRTC compiles this file too.

#include <echelon/hierarchy/arithmetic.hpp>

#ifdef __CUDACC__

namespace echelon::ECHELON_DETAIL {

/// On the host, nvcc puts a wrapper of another layout in the place of a device lambda.
template <class T>
inline constexpr bool is_wrapped_lambda =
#ifdef __NVCC__
    __nv_is_extended_device_lambda_closure_type(T) ||
    __nv_is_extended_host_device_lambda_closure_type(T);
#else
    false;
#endif

// No trait finds a mutable member, but a constant that has one cannot be copied at compile time.

template <class T>
ECHELON_HOST_DEVICE constexpr bool copy_of(T) {
  return true;
}

#if ECHELON_CLANG_CUDA

template <class T>
union unmade {
  char none = 0;
  T value;
  constexpr unmade() {}  // NOLINT(modernize-use-equals-default): that would be deleted
};

template <class T>
inline constexpr unmade<T> constant_of{};

template <class T>
concept may_be_mutable =
    __is_trivially_copyable(T) && __is_trivially_constructible(T, const T&) &&
    !requires { typename cuda::std::bool_constant<detail::copy_of(constant_of<T>)>; };

#else

template <size_t Size>
struct zeros {
  unsigned char bytes[Size];
};

// The casts to a reference force a copy, which fails if a member is left without a value.

/// A literal type with no pointer, union or bit-field.
template <class T>
concept is_made_of_bytes = __is_trivially_copyable(T) && requires {
  typename cuda::std::bool_constant<detail::copy_of(
      static_cast<const T&>(__builtin_bit_cast(T, zeros<sizeof(T)>{})))>;
};

/// With a const member in a base class, nvcc accepts `T()` here and refuses it below.
template <class T>
concept has_constant =
    is_made_of_bytes<T> || (__is_assignable(T&, T) && requires {
      typename cuda::std::bool_constant<detail::copy_of(static_cast<const T&>(T()))>;
    });

template <class T>
inline constexpr T constant_of = T();
template <is_made_of_bytes T>
inline constexpr T constant_of<T> = __builtin_bit_cast(T, zeros<sizeof(T)>{});

/// NVIDIA's compilers need a whole object to look at. Without one, a type is copied if it is
/// smaller than a TMA descriptor, which costs nothing unless the kernel indexes it at run time.
template <class T>
concept may_be_mutable = (has_constant<T> && !requires {
                           typename cuda::std::bool_constant<detail::copy_of(constant_of<T>)>;
                         }) || (!has_constant<T> && sizeof(T) < 128 && !is_wrapped_lambda<T>);

#endif

}  // namespace echelon::ECHELON_DETAIL

#endif
