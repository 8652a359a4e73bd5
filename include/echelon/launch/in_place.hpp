#pragma once

// What a kernel reads in parameter space: an object that is sure to be only read, and one that is
// aligned as a TMA descriptor is. Any other is the thread's own. NVRTC compiles this file too.

#include <echelon/launch/parameters.hpp>
#include <echelon/local_accessor.hpp>

#ifdef __CUDACC__

namespace echelon::ECHELON_DETAIL {

/// Whether a callable may want the address of such an argument.
template <class T>
inline constexpr bool is_object =
    !cuda::std::is_scalar_v<T> && !cuda::std::is_empty_v<T> && !is_accessor<T>;

template <class T>
inline constexpr bool is_like_descriptor = alignof(T) >= 64;

template <class T>
ECHELON_HOST_DEVICE constexpr bool copy_of(T) {
  return true;
}

/// With a const member in a base class, nvcc accepts `T()` here and refuses it below.
template <class T>
concept has_constant = __is_assignable(T&, T) && requires {
  typename cuda::std::bool_constant<detail::copy_of(static_cast<const T&>(T()))>;
};

template <class T>
inline constexpr T constant_of = T();

/// A constant that has a mutable member cannot be copied at compile time.
template <class T>
concept is_immutable = has_constant<T> && requires {
  typename cuda::std::bool_constant<detail::copy_of(constant_of<T>)>;
};

template <class T>
concept needs_its_place = is_like_descriptor<T> && (!has_constant<T> || is_immutable<T>);

template <class T, class Parameter>
concept reads_in_place = (needs_its_place<T> && Parameter::template accepts<const T&>()) ||
                         (is_object<T> && is_immutable<T> && Parameter::only_reads());

/// The same for the callable itself, which is called with `Args`.
template <class Callable, class... Args>
concept runs_in_place =
    is_object<Callable> && takes<const Callable&, Args&...> &&
    (needs_its_place<Callable> ||
     (is_immutable<Callable> && (requires {
        &Callable::operator();
      } || (resolves_strictly<Callable, Args...> &&
            picks_added<Callable, with_overload<const Callable&, Args&...>, Args&...>))));

/// A kernel's parameter as a callable gets it. One that is not const is the thread's own already.
template <class T, bool InPlace, bool Trivial = __is_trivially_constructible(T, T&)>
struct handed {
  T& value;
  __device__ __forceinline__ explicit handed(T& from) : value(from) {}
  __device__ __forceinline__ T& get() const { return value; }
};

template <class T>
struct handed<const T, false, true> {
  T value;
  __device__ __forceinline__ explicit handed(const T& from) : value(from) {}
  __device__ __forceinline__ T& get() { return value; }
};

/// A launch copies bytes, and runs no constructor on the device.
template <class T>
struct handed<const T, false, false> {
  alignas(T) unsigned char bytes[sizeof(T)];
  __device__ __forceinline__ explicit handed(const T& from) {
    memcpy(bytes, &reinterpret_cast<const unsigned char&>(from), sizeof(T));
  }
  __device__ __forceinline__ T& get() { return *reinterpret_cast<T*>(bytes); }
};

}  // namespace echelon::ECHELON_DETAIL

#endif
