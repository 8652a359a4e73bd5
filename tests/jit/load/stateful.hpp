#pragma once

#include <array>

#include "support/model_graphs.hpp"
// This one imports.
#include "support/jit.hpp"

inline constexpr auto stateful = R"(
namespace physics { __device__ int steps = 5; namespace { __device__ double hidden; } }
__constant__ float weights[4];
__managed__ long total;
template <class T> __device__ T scale;
struct range { int first, last; };
__global__ void step() { ++physics::steps; ++physics::hidden; }
__global__ void weigh(range r) { for (int i = r.first; i < r.last; ++i) total += weights[i] * physics::steps; }
template <int N> __global__ void skip() { physics::steps += N; }
struct functor { __device__ void operator()(auto) const { ++physics::steps; } };)";

struct range {
  int first, last;
};

inline constexpr auto one_thread = ec::grid_dims(1) & ec::block_dims<1>();
using table = std::array<float, 4>;

struct with_libraries : fresh_cache {
  model_graphs model;
  jit::program program{stateful};

  template <class Kernel>
  CUlibrary library_of(const Kernel& kernel) {
    CHECK(kernel.native_handle() != nullptr);
    return model.library_of_last_kernel;
  }
};
