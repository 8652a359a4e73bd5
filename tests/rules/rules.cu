// Each BREAK_ macro breaks one rule, and its comment is what the first error must say. With none
// defined, this file is all of the twins that compile.
#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

using shape = decltype(ec::grid_dims(1) & ec::block_dims<32>());

__global__ void takes_int(int) {}
__global__ void takes_shape(shape) {}

struct indexes {
  template <class H>
  __device__ void operator()(H, ec::local_accessor<int, 4, 4> tile) const {
#ifdef BREAK_one_index_for_two_extents  // one index for each extent
    tile(0) = 1;
#else
    tile(0, 0) = 1;
#endif
  }
};

template <class T>
__global__ void takes_any(T) {}

struct scales {
  static constexpr int min_blocks_per_multiprocessor = 2;
  __device__ void operator()(ec::any_hierarchy auto, int, float*, int) const {}
};

__global__ void parent([[maybe_unused]] shape h) {
#ifdef BREAK_launch_in_device_code  // chevrons
  ec::launch(nullptr, h, takes_int, 1);
#endif
}

auto block_size() {
#ifdef BREAK_block_of_2048  // a block has at most 1024 threads
  return ec::block_dims<64, 32>();
#else
  return ec::block_dims<64, 16>();
#endif
}

auto block_depth() {
#ifdef BREAK_block_z_of_65  // z extent is at most 64
  return ec::block_dims<1, 1, 65>();
#else
  return ec::block_dims<1, 1, 64>();
#endif
}

auto least_extent() {
#ifdef BREAK_extent_of_0  // a static extent is at least 1
  return ec::grid_dims<0>();
#else
  return ec::grid_dims<1>();
#endif
}

auto grid_height() {
#ifdef BREAK_grid_y_of_65536  // at most 65535 blocks
  return ec::grid_dims<1, 65536>();
#else
  return ec::grid_dims<1, 65535>();
#endif
}

auto run_time_values() {
#ifdef BREAK_missing_run_time_extent  // one run-time value for each dynamic extent
  return ec::block_dims<32, ec::dynamic>();
#elif defined(BREAK_fraction_for_a_grid)   // an extent is an integer
  return ec::grid_dims(1000 / 256.0);
#elif defined(BREAK_fraction_for_a_cover)  // an extent is an integer
  return ec::cover(5e9);
#else
  return ec::block_dims<32, ec::dynamic>(4);
#endif
}

auto each_level_once() {
#ifdef BREAK_two_blocks  // each level only once
  return ec::block_dims<32>() & ec::block_dims<32>();
#else
  return ec::block_dims<32>() & ec::grid_dims<32>();
#endif
}

auto query_order(shape h) {
#ifdef BREAK_unit_above_level  // unit must not be above its level
  return h.count(ec::grid, ec::block);
#else
  return h.count(ec::block, ec::grid);
#endif
}

auto query_levels(shape h) {
#ifdef BREAK_query_of_a_missing_level  // lacks a level that the query names
  return h.fragment(ec::thread, ec::block).count(ec::thread, ec::grid);
#else
  return h.fragment(ec::thread, ec::block).count(ec::thread, ec::block);
#endif
}

void level_types() {
  [[maybe_unused]] const shape h = ec::grid_dims(1) & ec::block_dims<32>();
  static_assert(decltype(h.level(ec::block).dims)::static_extent(0) == 32);
  static_assert(decltype(h.level(ec::grid).dims)::static_extent(0) == ec::dynamic);
}

class with_setting {
#ifdef BREAK_private_setting  // must be public, static and constexpr
  static constexpr bool restrict_pointers = true;
#endif

 public:
  __device__ void operator()(auto, int*) const {}
};

struct takes_anything {
  __device__ void operator()(auto, const auto&, int) const {}
};

struct holds_accessor {
  float* data;
#ifdef BREAK_accessor_as_a_member  // not as a member
  ec::local_accessor<int, 4> tiles[2];
#endif
};

void arguments(shape h, [[maybe_unused]] ec::local_accessor<int, 4> tile) {
  ec::launch(nullptr, h, takes_anything{}, holds_accessor{}, 1);
#ifdef BREAK_accessor_as_a_capture  // works only as an argument
  ec::launch(nullptr, h, [=] __device__(auto) { tile[0] = 1; });
#elif defined(BREAK_float_for_an_int)        // floating-point argument goes to an integer
  ec::launch(nullptr, h, scales{}, 1e-5F, nullptr, 1);
#elif defined(BREAK_float_beside_deduction)  // floating-point argument goes to an integer
  ec::launch(nullptr, h, takes_anything{}, 1, 1e-5F);
#elif defined(BREAK_float_for_a_function)    // floating-point argument goes to an integer
  ec::launch(nullptr, h, takes_int, 2.0);
#else
  ec::launch(nullptr, h, [] __device__(auto, ec::local_accessor<int, 4> own) { own[0] = 1; }, tile);
#endif
}

void launches(shape h) {
  ec::launch(nullptr, h, with_setting{}, nullptr);

#ifdef BREAK_launch_with_no_grid  // a launch needs a grid
  ec::launch(nullptr, ec::block_dims<32>(), takes_int, 1);
#elif defined(BREAK_launch_with_no_block)   // a launch needs a block
  ec::launch(nullptr, ec::grid_dims<32>(), takes_int, 1);
#elif defined(BREAK_two_arguments_for_one)  // one argument for each parameter
  ec::launch(nullptr, h, takes_int, 1, 2);
#else
  ec::launch(nullptr, h, takes_int, 1);
#endif

#ifdef BREAK_hierarchy_of_another_shape  // a hierarchy of another shape
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<64>(), takes_shape);
#else
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<32>(), takes_shape);
#endif

#ifdef BREAK_callable_with_no_arguments  // takes the hierarchy, then the launch's arguments
  ec::launch(nullptr, h, indexes{});
#else
  ec::launch(nullptr, h, indexes{}, ec::local_accessor<int, 4, 4>{});
#endif

#ifdef BREAK_wrong_second_argument  // argument 2 after the callable
  ec::launch(nullptr, h, scales{}, 1, 1.5, 1);
#elif defined(BREAK_two_wrong_arguments)     // argument 1 after the callable does not convert
  ec::launch(nullptr, h, scales{}, nullptr, 1.5, 1);
#elif defined(BREAK_two_arguments_too_few)   // argument 2 after the callable is missing
  ec::launch(nullptr, h, scales{}, 1);
#elif defined(BREAK_two_arguments_too_many)  // argument 4 after the callable is one too many
  ec::launch(nullptr, h, scales{}, 1, nullptr, 1, 2, 3);
#elif defined(BREAK_second_bound_with_a_dynamic_block)  // needs a static block
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims(32), scales{}, 1, nullptr, 1);
#else
  ec::launch(nullptr, h, scales{}, 1, nullptr, 1);
#endif

#ifdef BREAK_kernel_with_deduced_arguments  // name one kernel
  ec::launch(nullptr, h, takes_any, 1);
#else
  ec::launch(nullptr, h, takes_any<int>, 1);
#endif

  ec::graph().run(nullptr, [&](ec::graph::recorder& g) {
#ifdef BREAK_recorded_kernel_with_deduced_arguments  // name one kernel
    ec::launch(g, h, takes_any, 1);
#elif defined(BREAK_fill_with_the_count_first)     // floating-point argument goes to an integer
    g.fill(static_cast<float*>(nullptr), 1000, 1.5F);
#elif defined(BREAK_captured_status_of_a_library)  // Check any other status in it
    g.capture([](cudaStream_t) { return 1; });
#else
    ec::launch(g, h, takes_any<int>, 1);
    g.capture([](cudaStream_t) { return cudaSuccess; });
#endif
  });

#ifdef BREAK_body_without_a_recorder  // takes a graph::recorder
  ec::graph().run(nullptr, [] {});
#endif

#ifdef BREAK_fill_device_with_a_grid  // fill_device chooses the grid
  ec::launch(nullptr, ec::fill_device(nullptr, h, takes_int, 1), takes_int, 1);
#else
  ec::launch(nullptr, ec::fill_device(nullptr, h.level(ec::block), takes_int, 1), takes_int, 1);
#endif
}
