#pragma once

// A callable's `shared_storage`. It is the end of the launch's dynamic shared memory, so the kernel
// finds it with no parameter. NVRTC compiles this file too.

#include <echelon/hierarchy/level_order.hpp>
#include <echelon/launch/overloads.hpp>
#include <echelon/local_accessor/shared_memory.hpp>

#ifdef __CUDACC_RTC__
/// Never launched. Its symbol tells the host, which cannot see a specialised functor, how much to
/// reserve. A kernel's symbol outlasts the cache and every kind of link.
template <unsigned long long Bytes>
__global__ void echelon_shared_storage() {}
#endif

#ifdef __CUDACC__

namespace echelon::ECHELON_DETAIL {

/// A callable that can be called without its `Storage` gets none.
template <class Storage, class Callable, class H, class... Args>
struct unless_needless {
  using type =
      cuda::std::conditional_t<takes<Callable&, H&, Args&...>, tag_list<>, tag_list<Storage>>;
};

template <class Callable, class H, class... Args>
struct supply {
  using type = tag_list<>;
};

template <class Callable, class H, class... Args>
  requires requires { typename Callable::shared_storage; }
struct supply<Callable, H, Args...>
    : unless_needless<typename Callable::shared_storage, Callable, H, Args...> {};

template <class Callable, class H, class... Args>
  requires requires { typename Callable::template shared_storage<H>; }
struct supply<Callable, H, Args...>
    : unless_needless<typename Callable::template shared_storage<H>, Callable, H, Args...> {};

/// What the launch passes ahead of `Args`, as a `tag_list` of one type or none.
template <class Callable, class H, class... Args>
using supplied_to = typename supply<cuda::std::remove_const_t<Callable>, H, Args...>::type;

template <class Supplied>
inline constexpr u64 storage_bytes = 0;
template <class Storage>
inline constexpr u64 storage_bytes<tag_list<Storage>> =
    sizeof(Storage) + slack_for(alignof(Storage));

struct uncopyable {
  uncopyable(const uncopyable&) = delete;
};

/// Whether operator() takes a copy or a const reference. Those accept a temporary as `auto&&` does,
/// but not just anything.
template <class Callable, class H, class Storage, class... Args>
concept misses_storage =
    takes<Callable&, H&, Storage, Args&...> && !takes<Callable&, H&, uncopyable&, Args&...>;

template <class Storage>
__device__ __forceinline__ Storage& storage_of_block() {
  static_assert(cuda::std::is_trivially_destructible_v<Storage>,
                "echelon: nothing destroys shared memory, so shared_storage needs a trivial "
                "destructor");
  constexpr u64 bytes = storage_bytes<tag_list<Storage>>;
#ifdef __CUDACC_RTC__
  static_cast<void>(&echelon_shared_storage<bytes>);
#endif
  u32 end = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(end));
  return *detail::shared_array<Storage>(end - static_cast<u32>(bytes));
}

}  // namespace echelon::ECHELON_DETAIL

#endif
