// A conjugate gradient that converges with no word from the host: as a loop in a graph, and as one
// cooperative launch.
#include <chrono>

#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon.collectives;
#else
#include <echelon/echelon.hpp>
#include <echelon/grid_value.hpp>
#endif

#include "kernels/conjugate_gradient.cuh"

namespace ec = echelon;

constexpr int side = 128;
constexpr int n = side * side;

int main() try {
  std::printf("A conjugate gradient for %d unknowns, whose loop stays on the GPU.\n", n);
  if (common::gpu_generation() == 0) return common::no_gpu_in_demo();
  const std::vector<double> b = common::sample<double>(n, 100);
  const common::device_array<double> given(b), x(n), r(n), p(n), q(n), kept(2);
  const common::device_array<int> iterations(1);
  const cg::system s{side,     given.data(),      x.data(), r.data(), p.data(),
                     q.data(), iterations.data(), 5000,     1e-12};

  const auto solves = [&](const char* name, const auto& solve) {
    solve();  // loads the kernels, which the time should not include
    static_cast<void>(iterations.to_host());
    const auto start = std::chrono::steady_clock::now();
    solve();
    const int done = iterations.to_host()[0];
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    std::printf("%-14s %d iterations of %.1f us\n", name, done, time.count() / done);

    const std::vector<double> found = x.to_host();
    double residual = 0;
    for (int i = 0; const double each : b) {
      const double error = each - s.product(found.data(), i++);
      residual += error * error;
    }
    return done < s.most_iterations && residual < 1e-10;
  };

  cudaStream_t stream = nullptr;
  const auto h = ec::block_dims<256>() & ec::cover(n).per_thread(2);
  cg::in_graph looped;
  ec::grid_value<double> sum;
  const bool by_graph = solves("In a graph:", [&] { looped.solve(stream, h, s, kept.data()); });
  const bool by_launch = solves("In one launch:", [&] {
    ec::launch(stream, ec::make_config(h, {.cooperative = true}), cg::in_registers<1>{}, s, sum);
  });
  return common::verdict("solver", by_graph && by_launch);
} catch (const std::exception& error) {
  return common::failure(error);
}
