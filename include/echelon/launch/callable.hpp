#pragma once

// How a kernel hands its parameters to a callable. What the callable cannot change stays in
// parameter space, and the rest is copied. NVRTC compiles this file too.

#include <echelon/hierarchy/arithmetic.hpp>

#ifdef __CUDACC__

namespace echelon::ECHELON_DETAIL {

// nvcc can find a requires-expression false when it names the parameters of the function around it.
template <class Callable, class... Args>
concept takes = requires { cuda::std::declval<Callable>()(cuda::std::declval<Args>()...); };

/// On the host, nvcc puts a wrapper of another layout in the place of a device lambda.
template <class T>
inline constexpr bool is_wrapped_lambda =
#ifdef __NVCC__
    __nv_is_extended_device_lambda_closure_type(T) ||
    __nv_is_extended_host_device_lambda_closure_type(T);
#else
    false;
#endif

template <class T>
concept can_be_base = __is_class(T) && !__is_final(T);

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

template <class T>
concept is_plain_object =
    !cuda::std::is_scalar_v<T> && !cuda::std::is_empty_v<T> && !may_be_mutable<T>;

/// Converts to whatever a parameter wants.
struct any_argument {
  template <class T>
  ECHELON_DEVICE operator T&() const;
};

/// Questions about the parameter of `Callable` that gets the argument `At`.
template <size_t At, class Indices, class Callable, class H, class... Args>
struct parameter;

template <size_t At, size_t... Indices, class Callable, class H, class... Args>
struct parameter<At, cuda::std::index_sequence<Indices...>, Callable, H, Args...> {
  template <class Given>
  ECHELON_DEVICE static constexpr bool accepts() {
    return takes<Callable&, H&, cuda::std::conditional_t<Indices == At, Given, Args&>...>;
  }

  /// Its own overload is the worse match everywhere, but for a parameter at `At` that is a const
  /// reference. A call is then ambiguous. Trying a const argument instead would not do: `auto&&`
  /// accepts one, and the error would come from the callable's body.
  struct rival : cuda::std::remove_const_t<Callable> {
    using cuda::std::remove_const_t<Callable>::operator();
    ECHELON_DEVICE void operator()(
        const volatile H&,
        cuda::std::conditional_t<Indices == At, Args&, const volatile Args&>...) const volatile;
  };

  ECHELON_DEVICE static constexpr bool loses_to_rival() {
    if constexpr (!can_be_base<Callable>) {
      return false;
    } else {
      using asked = cuda::std::conditional_t<cuda::std::is_const_v<Callable>, const rival&, rival&>;
      return takes<asked, H&, Args&...>;
    }
  }

  template <class Arg>
  ECHELON_DEVICE static constexpr bool only_reads() {
    bool reads = false;
    if constexpr (is_plain_object<Arg>) {
      if constexpr (!loses_to_rival()) reads = accepts<Arg>();
    }
    return reads;
  }
};

/// A kernel's parameter as a callable gets it.
template <class T, bool InPlace, bool Trivial = __is_trivially_constructible(T, const T&)>
struct handed {
  const T& value;
  __device__ __forceinline__ explicit handed(const T& from) : value(from) {}
  __device__ __forceinline__ const T& get() const { return value; }
};

template <class T>
struct handed<T, false, true> {
  T value;
  __device__ __forceinline__ explicit handed(const T& from) : value(from) {}
  __device__ __forceinline__ T& get() { return value; }
};

/// A launch copies bytes, and runs no constructor on the device.
template <class T>
struct handed<T, false, false> {
  alignas(T) unsigned char bytes[sizeof(T)];
  __device__ __forceinline__ explicit handed(const T& from) {
    memcpy(bytes, &reinterpret_cast<const unsigned char&>(from), sizeof(T));
  }
  __device__ __forceinline__ T& get() { return *reinterpret_cast<T*>(bytes); }
};

/// The position, from 1, of the one argument that keeps a call from compiling. Else 0.
template <class Callable, class H, class... Args, size_t... Indices>
ECHELON_DEVICE constexpr size_t wrong_argument(cuda::std::index_sequence<Indices...> all) {
  size_t found = 0;
  ((found =
        parameter<Indices, decltype(all), Callable, H, Args...>::template accepts<any_argument>()
            ? Indices + 1
            : found),
   ...);
  return found;
}

template <class Callable, class H, class... Args, size_t... Indices>
__device__ __forceinline__ void call([[maybe_unused]] cuda::std::index_sequence<Indices...> all,
                                     [[maybe_unused]] Callable& callable, [[maybe_unused]] H& h,
                                     [[maybe_unused]] const Args&... args) {
  if constexpr (takes<Callable&, H&, Args&...>) {
#if ECHELON_CLANG_CUDA
    // Left to itself, clang calls a long operator() with a stack and generic addresses.
    [[clang::always_inline]]
#endif
    static_cast<void>(
        callable(h, handed<Args, parameter<Indices, decltype(all), Callable, H,
                                           Args...>::template only_reads<Args>()>(args)
                        .get()...));
  } else {
    constexpr size_t wrong = detail::wrong_argument<Callable, H, Args...>(decltype(all){});
#define ECHELON_BLAME(n)                \
  static_assert(wrong != (n),           \
                "echelon: argument " #n \
                " after the callable does not convert to its parameter of operator()")
    ECHELON_BLAME(1);
    ECHELON_BLAME(2);
    ECHELON_BLAME(3);
    ECHELON_BLAME(4);
    ECHELON_BLAME(5);
    ECHELON_BLAME(6);
    ECHELON_BLAME(7);
    ECHELON_BLAME(8);
    ECHELON_BLAME(9);
    ECHELON_BLAME(10);
    ECHELON_BLAME(11);
    ECHELON_BLAME(12);
#undef ECHELON_BLAME
    static_assert(
        wrong >= 1 && wrong <= 12,
        "echelon: a callable needs a __device__ operator() that takes the hierarchy, then "
        "the launch's arguments");
  }
}

}  // namespace echelon::ECHELON_DETAIL

#endif
