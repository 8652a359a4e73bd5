// debug_checks CASE
//
// A failed device assertion ends the process's use of the GPU, so each case is a run of its own.
#undef NDEBUG
#include <echelon/echelon.hpp>

#include "common.hpp"

namespace ec = echelon;

namespace {

using shape = decltype(ec::grid_dims(1) & ec::block_dims<32>());
using tile = ec::local_accessor<int, 4, 8>;

__global__ void query(shape h, unsigned* out) { *out = h.rank(ec::thread, ec::block); }
__global__ void narrow(shape h, unsigned* out) { *out = h.rank_as<unsigned char>(); }
__global__ void touch(tile cells, int row, int column) { cells(row, column) = 1; }

/// Launches the case's kernel, just within its limit or just past it.
void run(std::string_view name, int past, unsigned* out) {
  const shape h = ec::grid_dims(8) & ec::block_dims<32>();
  if (name == "shape") {
    query<<<8, past == 0 ? 32 : 64>>>(h, out);
  } else if (name == "narrowing") {
    ec::launch(nullptr, ec::grid_dims(8 + past) & ec::block_dims<32>(), narrow, out);
  } else if (name == "index") {
    ec::launch(nullptr, h, touch, tile{}, 0, 7 + past);
  } else if (name == "negative_index") {
    ec::launch(nullptr, h, touch, tile{}, 3, -past);
  }
}

/// Whether a launch after a fault blames the earlier work, for a kernel that is warm and a new one.
bool blames_earlier_work(unsigned* out) {
  run("index", 1, out);
  cudaDeviceSynchronize();
  int blamed = 0;
  for (const char* name : {"index", "narrowing"}) {
    try {
      run(name, 0, out);
    } catch (const ec::launch_error&) {
      return false;
    } catch (const ec::cuda_error& error) {
      blamed += std::string_view(error.what()).starts_with("earlier work") ? 1 : 0;
    }
  }
  return blamed == 2;
}

}  // namespace

// Numbers and pointers convert on the host, so that every spelling of them runs one kernel.
struct takes_float {
  __device__ void operator()(auto, const float*, float) const {}
};
static_assert(
    std::is_same_v<
        ec::detail::entry_parameters<takes_float, decltype(ec::grid_dims(1) & ec::block_dims<1>()),
                                     float*, short>::type,
        ec::detail::tag_list<const float*, float>>);

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: debug_checks CASE");
  if (common::gpu_generation() == 0) return common::no_gpu();
  const common::device_array<unsigned> out(1);
  if (std::string_view(argv[1]) == "earlier_fault")
    return common::verdict(argv[1], blames_earlier_work(out.data()));
  run(argv[1], 0, out.data());
  ec::check(cudaDeviceSynchronize());
  run(argv[1], 1, out.data());
  return common::verdict(argv[1], cudaDeviceSynchronize() == cudaErrorAssert);
} catch (const std::exception& error) {
  return common::failure(error);
}
