// A process that compiles one specialisation and ends. With an argument, it has a collective.
#include <echelon/jit.hpp>

namespace jit = echelon::jit;

constexpr auto of_hierarchy = R"(#include <echelon/hierarchy.hpp>
struct work {
  __device__ void operator()(auto h, float* x, int n) const {
    for (const int i : h.stride(n)) x[i] *= 2;
  }
};)";

constexpr auto with_collectives = R"(#include <echelon/collectives.hpp>
namespace ec = echelon;
struct work {
  __device__ void operator()(auto h, float* x, int n) const {
    x += h.rank(ec::block) * n;
    float squares = 0;
    for (const int i : h.stride(n, ec::thread, ec::block)) squares += x[i] * x[i];
    const float scale = rsqrtf(ec::reduce(h, ec::block, squares) / n + 1e-5F);
    for (const int i : h.stride(n, ec::thread, ec::block)) x[i] *= scale;
  }
};)";

int main(int argc, char**) {
  jit::program(argc > 1 ? with_collectives : of_hierarchy, {.arch = "sm_90"})
      .specialize("work")
      .compile(echelon::block_dims<256>(), static_cast<float*>(nullptr), 0);
}
