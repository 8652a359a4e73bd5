// Heat spreads through a plate until nothing changes, by a hundred small launches a step. The same
// code runs on a stream and through a graph.
#include <chrono>
#include <cmath>
#include <utility>

#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;

constexpr int side = 64;
constexpr int cells = side * side;
constexpr int sweeps = 99;
constexpr int most_steps = 1000;

/// The edges keep their temperature.
struct diffuse {
  __device__ void operator()(auto h, const double* u, double* next, double dt) const {
    for (const auto [x, y] : h.stride({side - 2, side - 2})) {
      const int at = (y + 1) * side + x + 1;
      next[at] = u[at] + dt * (u[at - 1] + u[at + 1] + u[at - side] + u[at + side] - 4 * u[at]);
    }
  }
};

struct count_unsettled {
  __device__ void operator()(auto h, const double* u, const double* before, int* count) const {
    for (const int at : h.stride(cells)) {
      if (fabs(u[at] - before[at]) > 1e-9) atomicAdd(count, 1);
    }
  }
};

/// Where it ends: a slope between the left edge and the right one.
double settled(int at) { return at % side / (side - 1.0); }

std::vector<double> cold_inside() {
  std::vector<double> u(cells);
  for (int at = 0; at < cells; ++at) {
    const bool is_edge = at % side % (side - 1) == 0 || at / side % (side - 1) == 0;
    u[static_cast<std::size_t>(at)] = is_edge ? settled(at) : 0;
  }
  return u;
}

struct plate {
  common::device_array<double> first{cold_inside()};
  common::device_array<double> second{cold_inside()};
  common::device_array<int> count{1};
  double* u = first.data();
  double* next = second.data();

  /// `to` is a stream or a graph's recorder.
  void advance(const auto& to, int t) {
    const auto h = ec::block_dims<32, 8>() & ec::cover(side, side);
    const double dt = 0.24 - 0.1 / (t + 1);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      ec::launch(to, h, diffuse{}, u, next, dt);
      std::swap(u, next);
    }
    ec::launch(to, h, count_unsettled{}, u, next, count.data());
  }

  void take_count(cudaStream_t on, int* unsettled) const {
    ec::check(cudaMemcpyAsync(unsettled, count.data(), sizeof(int), cudaMemcpyDefault, on));
    ec::check(cudaMemsetAsync(count.data(), 0, sizeof(int), on));
  }

  [[nodiscard]] std::vector<double> result() const {
    return (u == first.data() ? first : second).to_host();
  }
};

void solve_on_stream(plate& heat, cudaStream_t stream, int* unsettled) {
  for (int t = 0; t < most_steps && *unsettled != 0; ++t) {
    heat.advance(stream, t);
    heat.take_count(stream, unsettled);
    ec::check(cudaStreamSynchronize(stream));
  }
}

void solve_by_graph(plate& heat, cudaStream_t stream, int* unsettled) {
  // [solver]
  ec::graph step;
  for (int t = 0; t < most_steps && *unsettled != 0; ++t) {
    step.run(stream, [&](ec::graph::recorder& g) {
      heat.advance(g, t);  // 100 calls of ec::launch(g, ...), with swapped buffers and a new dt
      g.capture([&](cudaStream_t on) { heat.take_count(on, unsettled); });
    });
    ec::check(cudaStreamSynchronize(stream));
  }
  // [end]
  std::printf("The graph was built %zu time, and %zu nodes were updated.\n",
              step.statistics().builds, step.statistics().updated_nodes);
}

int main() try {
  std::printf("A solver of %d launches a step, on a stream and through a graph.\n", sweeps + 1);
  if (common::gpu_generation() == 0) return common::no_gpu_in_demo();
  cudaStream_t stream = cudaStreamPerThread;
  int* unsettled = nullptr;
  ec::check(cudaMallocHost(&unsettled, sizeof(int)));
  plate().advance(stream, 0);  // loads the kernels, which neither time should include

  const auto timed = [&](const char* name, auto solve) {
    plate heat;
    *unsettled = cells;
    const auto start = std::chrono::steady_clock::now();
    solve(heat, stream, unsettled);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    std::printf("%-16s %6.1f ms\n", name, time.count());
    return heat.result();
  };
  const std::vector<double> by_graph = timed("Through a graph:", solve_by_graph);
  bool correct = by_graph == timed("On a stream:", solve_on_stream);
  for (int at = 0; at < cells; ++at)
    correct = correct && std::fabs(by_graph[static_cast<std::size_t>(at)] - settled(at)) < 1e-5;
  ec::check(cudaFreeHost(unsettled));
  return common::verdict("solver", correct);
} catch (const std::exception& error) {
  return common::failure(error);
}
