// Uses all that a module exports without separable compilation, from a static and a shared library.
#include "common.hpp"

import outlines;

namespace ec = echelon;

static_assert(geometry::sides == 4 && std::string_view(geometry::corners) == "a;b");

void triple_three(int* values);

namespace {

__global__ void grow(int* values) {
  const geometry::square shape{values[threadIdx.x]};
  values[threadIdx.x] =
      geometry::scaled<2>(geometry::outline(shape)) + geometry::outline(geometry::point);
}

}  // namespace

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const common::device_array<int> values(std::vector{1, 2, 3});
  const auto three = ec::grid_dims(1) & ec::block_dims<3>();

  // The module's use of CUDA's overload for `int**` leaves it to this file too.
  int* memory = geometry::allocate();
  cudaFree(memory);
  cudaMalloc(&memory, sizeof *memory);
  cudaFree(memory);

  geometry::set_margin(1);
  geometry::add_margins<<<1, 3>>>(values.data());                    // 2, 3, 4
  ec::launch(nullptr, three, geometry::areas{}, values.data());      // 4, 9, 16
  ec::launch(nullptr, three, geometry::add_margins, values.data());  // 5, 10, 17
  geometry::take_areas(values.data(), 3);                            // 25, 100, 289
  triple_three(values.data());                                       // 75, 300, 867
  take_outlines(values.data(), 3);                                   // 300, 1200, 3468
  grow<<<1, 3>>>(values.data());                                     // 2400, 9600, 27744
  ec::check(cudaGetLastError());
  ec::launch(nullptr, three, geometry::scale_all<-1>, values.data());
  ec::launch(nullptr, ec::make_config(three, {.shared_bytes = 12}), outlines_kernel, values.data());

  return common::verdict("modules", values.to_host() == std::vector{-9600, -38400, -110976} &&
                                        geometry::launches_so_far() == 2);
} catch (const std::exception& error) {
  return common::failure(error);
}
