#pragma once

// A callable's `shared_storage`. It is the end of the launch's dynamic shared memory, so the kernel
// finds it with no parameter. NVRTC compiles this file too.

#include <echelon/hierarchy/hierarchy_dimensions.hpp>
#include <echelon/launch/parameters.hpp>
#include <echelon/local_accessor/shared_memory.hpp>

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

/// A small static level that a dynamic one could be at run time.
template <class Dims>
struct small_case {
  using type = Dims;
};
template <class Level, size_t X, size_t Y, size_t Z>
struct small_case<usual_level<Level, X, Y, Z>> {
  static constexpr size_t y = Y == dynamic ? 2 : Y;
  static constexpr size_t z = Z == dynamic ? 2 : Z;
  static constexpr size_t x = height<Level> == block_height && y * z <= 4 ? threads_per_warp : 2;
  using type = usual_level<Level, X == dynamic ? x : X, y, z>;
};

template <class Callable, class... Dims, class... Args>
  requires requires {
    typename Callable::template shared_storage<hierarchy_dimensions<thread_level, Dims...>>;
  }
struct supply<Callable, hierarchy_dimensions<thread_level, Dims...>, Args...> {
  template <class... Levels>
  using storage =
      typename Callable::template shared_storage<hierarchy_dimensions<thread_level, Levels...>>;
  using type = typename unless_needless<storage<Dims...>, Callable,
                                        hierarchy_dimensions<thread_level, Dims...>, Args...>::type;
  static_assert(
      sizeof(storage<Dims...>) >= sizeof(storage<typename small_case<Dims>::type...>),
      "echelon: shared_storage is smaller for a run-time extent than for a small static one, as "
      "when its size is worked out from `dynamic`. Make that extent static, or size for its most");
};

/// What the launch passes ahead of `Args`, as a `tag_list` of one type or none.
template <class Callable, class H, class... Args>
using supplied_to = typename supply<Callable, H, Args...>::type;

template <class Storage>
inline constexpr u64 bytes_for = sizeof(Storage) + slack_for(alignof(Storage));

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
  u32 end = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(end));
  return *detail::shared_array<Storage>(end - static_cast<u32>(bytes_for<Storage>));
}

}  // namespace echelon::ECHELON_DETAIL

#endif
