// As rules.cu, for sub-groups, barriers, shared_storage and the collectives.
#ifdef ECHELON_IMPORT
import echelon.collectives;
#else
#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

template <unsigned Threads>
using line = decltype(ec::grid_dims(1) & ec::block_dims<Threads>());

struct counted {
  int value;
#ifdef BREAK_value_with_a_copy_constructor  // must be trivially copyable
  __device__ counted(const counted& other) : value(other.value) {}
#endif
};

__global__ void sub_groups([[maybe_unused]] line<1024> h, [[maybe_unused]] unsigned* out) {
#ifdef BREAK_three_lanes  // N is 2, 4, 8, 16 or 32
  *out = h.rank(ec::thread, ec::lanes<3>);
#elif defined(BREAK_groups_that_do_not_nest)  // only if M divides N
  *out = h.rank(ec::warps<2>, ec::warps<3>);
#elif defined(BREAK_cluster_of_a_fragment)    // the hierarchy lacks a level
  h.fragment(ec::thread, ec::block).sync(ec::cluster);
#else
  *out = h.rank(ec::thread, ec::lanes<4>) + h.rank(ec::warps<2>, ec::warps<6>);
  h.sync(ec::warps<2>);
  h.sync(ec::cluster);
#endif
}

__global__ void collectives(line<64> h, const counted* in, int* out) {
  *out = ec::broadcast(h, ec::warp, *in).value;
#ifdef BREAK_reduce_over_the_grid  // level is at most the cluster
  *out += ec::reduce(h, ec::grid, 1);
#elif defined(BREAK_sum_of_bools)                   // a sum of bools would be a bool
  *out += ec::reduce(h, ec::block, *out > 0);
#elif defined(BREAK_comparison_as_operation)        // returns one of their type
  *out += ec::reduce(h, ec::block, *out, [](int a, int b) { return a < b; });
#elif defined(BREAK_first_value_that_narrows)       // a first value of its type
  *out += int(ec::exclusive_scan(h, ec::block, *out, 0U));
#elif defined(BREAK_broadcast_of_an_array)          // broadcast a cuda::std::array
  int pair[2] = {};
  *out += ec::broadcast(h, ec::block, pair)[0];
#elif defined(BREAK_collective_of_a_missing_level)  // lacks a level that the query names
  *out += ec::reduce(h.fragment(ec::block, ec::grid), ec::warp, 1);
#else
  *out += ec::reduce(h, ec::block, *out > 0 ? 1 : 0);
#endif
}

struct with_storage {
  struct shared_storage {
    int cells[4];
  };
#ifdef BREAK_storage_by_value  // by a reference that is not const
  __device__ void operator()(auto, shared_storage, int, float*) const {}
#else
  __device__ void operator()(auto, auto&&, int, float*) const {}
#endif
};

template <bool Guarded>
struct with_halo {
  template <class H>
  struct shared_storage {
    static constexpr auto threads = H::static_count(ec::thread, ec::block);
    int cells[(Guarded && threads == ec::dynamic ? 1024 : threads) + 2];
  };
  template <class H>
  __device__ void operator()(H, shared_storage<H>&) const {}
};

void launches(line<64> h, [[maybe_unused]] int* wrong) {
  ec::launch(nullptr, h, with_halo<false>{});
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims(dim3(8, 8, 8)), with_halo<true>{});
#ifdef BREAK_storage_sized_by_dynamic  // smaller for a run-time extent
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims(64), with_halo<false>{});
#endif

#ifdef BREAK_argument_after_storage  // argument 2 after the callable
  ec::launch(nullptr, h, with_storage{}, 1, wrong);
#else
  ec::launch(nullptr, h, with_storage{}, 1, nullptr);
#endif
}
