#pragma once

// How a kernel hands its parameters to a callable. What the callable cannot change stays in
// parameter space, and the rest is copied. NVRTC compiles this file too.

#include <echelon/launch/mutable_members.hpp>
#include <echelon/launch/shared_storage.hpp>

#ifdef __CUDACC__

namespace echelon::ECHELON_DETAIL {

template <class T>
concept is_plain_object =
    !cuda::std::is_scalar_v<T> && !cuda::std::is_empty_v<T> && !may_be_mutable<T>;

/// Whether an argument can stay in parameter space. `Parameter` is the one that gets it.
template <class Parameter, class Arg>
concept only_reads = is_plain_object<Arg> && !Parameter::template may_write<Arg>() &&
                     Parameter::template accepts<Arg>();

/// Whether the callable can stay in parameter space.
template <class Callable, class H, class... Args>
concept never_changes = takes<const Callable&, H&, Args&...> && !may_be_mutable<Callable> &&
                        !prefers_non_const<Callable, H, Args...>;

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

/// Converts to whatever a parameter wants.
struct any_argument {
  template <class T>
  ECHELON_DEVICE operator T&() const;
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

/// `Storage` is the callable's `shared_storage`, or nothing.
template <class Callable, class H, class... Storage, class... Args, size_t... Indices>
__device__ __forceinline__ void call(tag_list<Storage...>, cuda::std::index_sequence<Indices...>,
                                     [[maybe_unused]] Callable& callable, [[maybe_unused]] H& h,
                                     [[maybe_unused]] const Args&... args) {
  using all = cuda::std::index_sequence_for<Storage..., Args...>;
  constexpr size_t supplied = sizeof...(Storage);
  if constexpr (takes<Callable&, H&, Storage&..., Args&...>) {
    static_assert(!(misses_storage<Callable, H, Storage, Args...> || ...),
                  "echelon: operator() takes its shared_storage by a reference that is not const");
#if ECHELON_CLANG_CUDA
    // Left to itself, clang calls a long operator() with a stack and generic addresses.
    [[clang::always_inline]]
#endif
    static_cast<void>(callable(
        h, detail::storage_of_block<Storage>()...,
        handed<
            Args,
            only_reads<parameter<supplied + Indices, all, Callable, H, Storage..., Args...>, Args>>(
            args)
            .get()...));
  } else {
    constexpr size_t wrong =
        detail::wrong_argument<Callable, H, Storage..., Args...>(all{}) - supplied;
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
    static_assert(wrong >= 1 && wrong <= 12,
                  "echelon: a callable needs a __device__ operator() that takes the hierarchy, "
                  "then the launch's arguments. "
                  "A public shared_storage goes between them, by reference");
  }
}

}  // namespace echelon::ECHELON_DETAIL

#endif
