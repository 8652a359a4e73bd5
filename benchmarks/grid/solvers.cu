// An iteration of the example's conjugate gradient against its peers. Each form has its best block,
// and must come to the same solution.
#include <cmath>
#include <echelon/echelon.hpp>
#include <echelon/grid_value.hpp>

#include "common.hpp"
#include "kernels/conjugate_gradient.cuh"
#include "solver_peers.cuh"
#include "timing.hpp"

namespace {

namespace ec = echelon;
using common::device_array;

constexpr int iterations = 200;

template <int Threads, int Runs>
struct contest {
  int side;
  std::size_t n = static_cast<std::size_t>(side) * static_cast<std::size_t>(side);
  device_array<double> b{common::sample<double>(n, 100)}, x{n}, r{n}, p{n}, q{n}, dots{3};
  device_array<int> done{1};
  device_array<peers::scalars> scalars{1};
  device_array<char> room{std::size_t{1} << 20};
  cg::system s{side, b.data(), x.data(), r.data(), p.data(), q.data(), done.data(), iterations, 0};
  cg::in_graph looped{};
  ec::grid_value<double> sum{};
  std::vector<double> expected{};

  void add(const std::string& form, const launcher& solve) {
    const std::string name = "cg_" + std::to_string(side) + '/' + form;
    ec::check(cudaMemsetAsync(x.data(), 0, n * sizeof(double), cudaStreamPerThread));
    solve(cudaStreamPerThread);
    const std::vector<double> found = x.to_host();
    if (expected.empty()) expected = found;
    for (std::size_t i = 0; i < n; ++i) {
      if (!(std::abs(found[i] - expected[i]) < 1e-6 * expected[i]))
        throw std::runtime_error(name + " is wrong");
    }
    add_stream_benchmark(name, solve, 1, iterations);
  }

  void add_all() {
    double* pinned = nullptr;
    ec::check(cudaMallocHost(&pinned, sizeof *pinned));
    add("cub", [=, this](cudaStream_t on) {
      peers::with_cub(s, dots.data(), pinned, room.data(), room.size(), on);
    });
    cudaGraphExec_t by_hand = peers::while_node<Threads>(s, scalars.data(), cudaStreamPerThread);
    add("handwritten", [=](cudaStream_t on) { ec::check(cudaGraphLaunch(by_hand, on)); });
    const auto block = ec::block_dims<Threads>();
    add("graph", [=, this](cudaStream_t on) {
      looped.solve(on, block & ec::cover(n).per_thread(2), s, dots.data());
    });
    const auto whole =
        ec::make_config(block & ec::cover(n).per_thread(2 * Runs), {.cooperative = true});
    add("one_launch",
        [=, this](cudaStream_t on) { ec::launch(on, whole, cg::in_registers<Runs>{}, s, sum); });
  }
};

}  // namespace

void add_solver_benchmarks() {
  (new contest<256, 1>{128})->add_all();
  (new contest<512, 2>{512})->add_all();
}
