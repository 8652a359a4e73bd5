// A Python extension whose kernel is compiled ahead of time.
#include <nanobind/ndarray.h>

#include <bit>
#include <echelon/echelon.hpp>

namespace ec = echelon;
namespace nb = nanobind;

// [kernel]
struct scale {
  __device__ void operator()(auto h, float* x, float a, size_t n) const {
    for (const auto t : ec::tiles<4>(h, ec::grid, n))
      t.store(x, ec::map([=](float v) { return a * v; }, t.load(x)));
  }
};
// [end]

// [module]
NB_MODULE(scaling, m) {
  using floats = nb::ndarray<float, nb::c_contig, nb::device::cuda>;
  m.def("scale", [](const floats& x, float a, uintptr_t stream) {
    const auto h = ec::block_dims<256>() & ec::cover(x.size()).per_thread(4);
    ec::launch(std::bit_cast<cudaStream_t>(stream), h, scale{}, x.data(), a, x.size());
  });
}
// [end]
