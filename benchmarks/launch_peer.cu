// The rows of launch.cu, through <cuda/launch>. This file alone is built against that CCCL.
#include <cuda/launch>

#include "launch.hpp"

namespace {

__global__ void plain(float*, int) {}
__global__ void with_buffer(float*, int) {}

struct functor {
  template <class Config>
  __device__ void operator()(Config, float*, int) const {}
};

float* const data = nullptr;

template <class... Options>
auto config(Options... options) {
  return cuda::make_config(cuda::grid_dims(blocks), cuda::block_dims<threads>(), options...);
}

}  // namespace

void add_peer_launches() {
  add_launch("function/peer",
             [](cuda::stream_ref stream) { cuda::launch(stream, config(), plain, data, 7); });
  add_launch("functor/peer",
             [](cuda::stream_ref stream) { cuda::launch(stream, config(), functor{}, data, 7); });
  add_launch("cluster/peer", [](cuda::stream_ref stream) {
    cuda::launch(
        stream,
        cuda::make_config(cuda::grid_dims(blocks / cluster_blocks),
                          cuda::cluster_dims<cluster_blocks>(), cuda::block_dims<threads>()),
        plain, data, 7);
  });
  add_launch("shared/peer", [](cuda::stream_ref stream) {
    cuda::launch(stream,
                 config(cuda::dynamic_shared_memory<float[]>(shared_floats, cuda::non_portable)),
                 with_buffer, data, 7);
  });
}
