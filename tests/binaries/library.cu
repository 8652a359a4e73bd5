// Each of the test's libraries and plugins is this file, with the same names in all.
#include <echelon/echelon.hpp>
#include <echelon/grid_value.hpp>

namespace ec = echelon;

constexpr auto one = ec::grid_dims(1) & ec::block_dims<1>();

[[maybe_unused]] static __device__ int calls;

/// Counts in the memory of the library whose copy of it runs.
struct count_calls {
  __device__ void operator()(auto, int* out) const { *out = MARK + ++calls; }
};

static __global__ void put(int* out) { *out = MARK; }

struct count_to_three {
  __device__ void operator()(auto h, int* count, ec::grid_reducer<int> sum,
                             ec::condition more) const {
    sum.add(h, MARK + ++*count);
    more.set(*count < 3);
  }
};

#pragma GCC visibility push(default)
extern "C" {

void launch_function(int* out) { ec::launch(nullptr, one, put, out); }
void launch_functor(int* out) { ec::launch(nullptr, one, count_calls{}, out); }
void record_function(void* const* recorder_and_out) {
  ec::launch(*static_cast<ec::graph::recorder*>(recorder_and_out[0]), one, put,
             static_cast<int*>(recorder_and_out[1]));
}
/// Takes a recorder, a count, a grid value and a condition.
void record_turn(void* const* given) {
  ec::launch(*static_cast<ec::graph::recorder*>(given[0]), one, count_to_three{},
             static_cast<int*>(given[1]), *static_cast<ec::grid_value<int>*>(given[2]),
             *static_cast<ec::condition*>(given[3]));
}
void run_own_graph(int* out) {
  ec::graph().run(nullptr, [&](ec::graph::recorder& g) {
    g.capture([&](cudaStream_t on) { ec::launch(on, one, put, out); });
  });
}
void give_kernel(void (**kernel)(int*)) { *kernel = put; }
void launch_too_many(int* out) {
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims(1500), put, out);
}

/// Leaves whether this library's runtime still has the error that it threw.
void fail_a_call(int* still_there) {
  try {
    ec::check(cudaSetDevice(-1));
  } catch (const ec::cuda_error&) {
    *still_there = cudaPeekAtLastError() == cudaSuccess ? 0 : 1;
    throw;
  }
}
}
#pragma GCC visibility pop
