#pragma once

// How a kernel hands its parameters to a callable. NVRTC compiles this file too.

#include <echelon/launch/in_place.hpp>
#include <echelon/launch/roles.hpp>
#include <echelon/launch/shared_storage.hpp>

#ifdef __CUDACC_RTC__
/// Never launched. Its symbol tells the host, which cannot see a specialised functor, what the
/// launch's request needs. A kernel's symbol outlasts the cache and every kind of link.
template <unsigned long long StorageBytes, int... Roles>
__global__ void echelon_functor_needs() {}
#endif

#ifdef __CUDACC__

namespace echelon::ECHELON_DETAIL {

#ifdef __CUDACC_RTC__
template <u64 StorageBytes, int... Roles>
__device__ void state_needs(role_list<Roles...>) {
  if constexpr (StorageBytes != 0 || role_list<Roles...>::any)
    static_cast<void>(&echelon_functor_needs<StorageBytes, Roles...>);
}
#endif

/// Converts to whatever a parameter wants.
struct any_argument {
  template <class T>
  ECHELON_DEVICE operator T&() const;
};

template <class Callable, class H, class Supplied, class Indices, class... Args>
struct calling;

/// `Storage` is the callable's `shared_storage`, or nothing.
template <class Callable, class H, class... Storage, size_t... At, class... Args>
struct calling<Callable, H, tag_list<Storage...>, cuda::std::index_sequence<At...>, Args...> {
  template <size_t Index>
  using parameter_at = parameter<Index, Callable, tag_list<H, Storage...>, Args...>;

  static constexpr u64 storage_bytes = (0 + ... + bytes_for<Storage>);

  /// Whether the kernel is to declare its objects as ECHELON_PARAMETER. NVIDIA's compilers can then
  /// still drop a copy that is only read, and clang can only where it does not.
  ECHELON_AS_IN_KERNEL bool needs_places() {
    if constexpr (!ECHELON_CLANG_CUDA || is_like_descriptor<Callable> ||
                  (is_like_descriptor<Args> || ...))
      return true;
    else
      return (!is_object<Callable> || runs_in_place<Callable, H, Storage..., Args...>) &&
             ((!is_object<Args> || reads_in_place<Args, parameter_at<At>>) && ...);
  }

  /// Most calls convert nothing, and are spared the time that the questions take to compile.
  static constexpr bool is_exact = requires {
    static_cast<void (Callable::*)(H, Storage & ..., Args...) const>(&Callable::operator());
  };

  ECHELON_AS_IN_KERNEL auto find_roles() {
    if constexpr (is_exact && !restricts<Callable>)
      return role_list<>{};
    else
      return role_list<detail::role_of<parameter_at<At>, Callable, Args>()...>{};
  }
  using roles = decltype(find_roles());

  ECHELON_AS_IN_KERNEL bool is_possible() { return takes<Callable&, H&, Storage&..., Args&...>; }

  template <class... Given>
  ECHELON_AS_IN_KERNEL bool accepts() {
    return takes<Callable&, H&, Storage&..., Given...>;
  }

  /// Whether the argument at `Index` suits its parameter, whatever the others are.
  template <size_t Index>
  ECHELON_AS_IN_KERNEL bool suits() {
    return accepts<cuda::std::conditional_t<At == Index, Args&, any_argument>...>();
  }

  template <class... More>
  ECHELON_AS_IN_KERNEL bool wants_more() {
    if constexpr (sizeof...(More) > 12)
      return false;
    else if constexpr (accepts<Args&..., More...>())
      return true;
    else
      return wants_more<any_argument, More...>();
  }

  /// The position of the first that is true, from 1. Else 0.
  template <class... Flags>
  ECHELON_AS_IN_KERNEL size_t first_among(Flags... flags) {
    size_t position = 0;
    return ((++position, flags) || ...) ? position : 0;
  }

  /// Why the call is not possible.
  __device__ static auto explain() {
    if constexpr (constexpr size_t only =
                      first_among(parameter_at<At>::template accepts<any_argument>()...);
                  only != 0)
      detail::blame<mistake::type, only>();
    else if constexpr (suits<sizeof...(Args)>())
      detail::blame<mistake::type, first_among(!suits<At>()...)>();
    else if constexpr (wants_more<any_argument>())
      detail::blame<mistake::missing, sizeof...(Args) + 1>();
    else
      detail::blame<mistake::surplus, first_among(parameter_at<At>::is_surplus()...)>();
  }

  template <class Own, class... Given>
  __device__ __forceinline__ static void run([[maybe_unused]] Own& callable, [[maybe_unused]] H& h,
                                             [[maybe_unused]] Given&&... args) {
    if constexpr (is_possible()) {
      static_assert(
          !(misses_storage<Callable, H, Storage, Args...> || ...),
          "echelon: operator() takes its shared_storage by a reference that is not const");
#ifdef __CUDACC_RTC__
      detail::state_needs<storage_bytes>(roles{});
#endif
      if constexpr (!is_exact) (detail::check_number<At, parameter_at<At>, Callable>(args), ...);
      constexpr bool stays = runs_in_place<Callable, H, Storage..., Args...>;
#if ECHELON_CLANG_CUDA
      // Left to itself, clang calls a long operator() with a stack and generic addresses.
      [[clang::always_inline]]
#endif
      static_cast<void>(handed<Own, stays>(callable).get()(
          h, detail::storage_of_block<Storage>()...,
          handed<cuda::std::remove_reference_t<Given>, reads_in_place<Args, parameter_at<At>>>(args)
              .get()...));
    } else {
      explain();
    }
  }
};

template <class Callable, class H, class... Args>
using call_of = calling<Callable, H, supplied_to<Callable, H, Args...>,
                        cuda::std::index_sequence_for<Args...>, Args...>;

}  // namespace echelon::ECHELON_DETAIL

#endif
