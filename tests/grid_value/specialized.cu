// Grid values and conditions in run-time code.
#define TEST_COLLECTIVES
#include "exercise_source.embedded.hpp"
#include "grid_source.embedded.hpp"
#include "support/jit.hpp"
// The kernels need the import.
#include "grid_value/agrees.hpp"

namespace {

jit::program grid_program() {
  jit::program program(R"(
#include <echelon/graph.hpp>
#include <echelon/grid_value.hpp>
#include <exercise>
#include <grid>

struct counts_threads {
  __device__ void operator()(auto h, echelon::grid_reducer<int64_t> sum) const { sum.add(h, 1); }
};

__global__ void count_down(int* left, echelon::grid_result<int64_t> step, echelon::condition more) {
  *left -= step.get(echelon::grid_dims(1) & echelon::block_dims<1>());
  more.set(*left > 0);
}
)");
  return program.add_header("exercise", exercise_source).add_header("grid", grid_source);
}

}  // namespace

TEST_CASE_METHOD(fresh_cache, "NVRTC compiles a kernel that takes grid values and a condition") {
  const jit::program program = grid_program();
  ec::grid_value<std::int64_t> sum;
  const auto code = program.specialize("counts_threads")
                        .compile(ec::block_dims(96) & ec::cover(9).resident(), sum);
  CHECK_THAT(std::string(code.bytes()),
             says("counts_threads_specialized", "cudaGraphSetConditional"));
}

TEST_CASE_METHOD(on_gpu, "grid values are right in a specialisation, cold and warm", "[gpu]") {
  using kinds::composition;
  using doubles = kinds::numbers<double, ec::plus>;
  const auto line = [](int blocks, int threads) {
    return ec::grid_dims(blocks) & ec::block_dims(threads);
  };
  for (int run = 0; run < 2; ++run) {
    forget_memory();
    const jit::program program = grid_program();
    const auto with = [&]<class Kind>(Kind, int threads) {
      const auto kernel = [&](const char* name, auto... more) {
        return program.specialize(name, jit::type<Kind>, more...);
      };
      grid_value_of<Kind> value;
      ec::grid_value<unsigned> kept;
      for (const int blocks : {1, 300, 5000}) {
        check_add<Kind>(value, line(blocks, threads), kernel("adds"), kernel("reads"));
        check_scan<Kind, 2, 2>(value, kept, line(blocks, threads),
                               5'000'001 / (blocks == 1 ? 99 : 1), kernel("scans", 2, 2));
      }
      check_reduce<Kind>(value, line(20, threads), kernel("reduces"));
    };
    with(doubles{}, 128);
    with(composition{}, 77);
  }
}

TEST_CASE_METHOD(on_gpu, "run-time kernels take grid values and conditions, in lists too",
                 "[gpu]") {
  const jit::program program = grid_program();
  const jit::specialization counts = program.specialize("counts_threads");
  const jit::kernel<> count_down = program.kernel("count_down");
  const auto one = ec::grid_dims(1) & ec::block_dims<1>();
  const device_array<int> left(1);
  ec::grid_value<std::int64_t> sum;
  jit::arguments list;
  list.push_back(sum);
  ec::graph step;
  for (const int start : {1000, 777}) {
    step.run(nullptr, [&](ec::graph::recorder& g) {
      const ec::condition more = g.condition(true);
      g.fill(left.data(), start, 1);
      ec::launch(g, ec::block_dims(32) & ec::cover(64).resident(), counts, list);
      g.repeat_while(more, [&](ec::graph::recorder& body) {
        jit::arguments all;
        all.push_back(left.data());
        all.push_back(sum.result());
        all.push_back(more);
        ec::launch(body, one, count_down, all);
      });
    });
    CHECK(left.to_host()[0] == start % 64 - 64);
  }
  CHECK(step.statistics().builds == 1);

  ec::launch(nullptr, ec::block_dims(32) & ec::cover(0), counts, list);
  CHECK(sum.get(nullptr) == 0);
  const ec::grid_value<double> other;
  CHECK_THROWS_WITH(
      ec::launch(nullptr, one, count_down, left.data(), other.result(), ec::condition()),
      says("argument 2", "grid_result<double"));
}
