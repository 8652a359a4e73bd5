// Loops and branches on the GPU.
#include "graph/gpu.hpp"

namespace {

/// Holds for `times - 1` calls, and starts again after the one that does not.
struct count_to {
  __device__ void operator()(auto, int* count, int times, ec::condition more) const {
    *count = (*count + 1) % times;
    more.set(*count != 0);
  }
};

__global__ void set_to(bool value, ec::condition which) { which.set(value); }

struct with_number : on_stream {
  device_array<int> number{3};
  ec::graph step;

  void add(const auto& to, int digit, int blocks = 1) const {
    ec::launch(to, ec::grid_dims(blocks) & ec::block_dims<1>(), append{}, number.data(), digit);
  }

  /// What ran, in order.
  int run(const auto& body) {
    step.run(stream, [&](recorder& g) {
      g.fill(number.data(), 0, 1);
      body(g);
    });
    return number.to_host()[0];
  }
};

}  // namespace

TEST_CASE_METHOD(with_number, "a loop runs until a kernel ends it, and is updated", "[gpu]") {
  const auto loop = [&](int times, int digit, int blocks, bool starts = true) {
    return run([&](recorder& g) {
      const ec::condition more = g.condition(starts);
      add(g, 1);
      g.repeat_while(more, [&](recorder& body) {
        add(body, digit, blocks);
        ec::launch(body, one, count_to{}, number.data() + 1, times, more);
      });
      add(g, 9);
    });
  };
  CHECK(loop(3, 2, 1) == 12229);
  CHECK(loop(3, 2, 1) == 12229);
  CHECK(step.statistics().updated_nodes == 0);
  CHECK(loop(2, 5, 1) == 1559);
  CHECK(loop(2, 5, 40) == 1559);
  CHECK(loop(2, 5, 0) == 19);
  CHECK(loop(4, 7, 2) == 177779);
  CHECK(step.statistics().builds == 1);
  step.launch(stream);
  run_native(step.native_handle());
  CHECK(number.to_host()[0] == 177779);
  CHECK(loop(4, 7, 2, false) == 19);
}

TEST_CASE_METHOD(with_number, "a branch runs once or not at all", "[gpu]") {
  for (const bool taken : {true, false, true}) {
    const int got = run([&](recorder& g) {
      const ec::condition yes = g.condition(false);
      const ec::condition no = g.condition(true);
      const ec::condition unused = g.condition(true);
      ec::launch(g, one, set_to, taken, yes);
      ec::launch(g, one, set_to, !taken, no);
      ec::launch(g, one, set_to, false, unused);
      g.when(yes, [&](recorder& body) { add(body, 1); });
      g.when(g.condition(true), [](recorder&) {});
      g.when(no, [&](recorder& body) {
        body.capture([&](cudaStream_t on) { add(on, 2); });
        body.copy(number.data() + 2, number.data(), 1);
      });
      add(g, 3);
    });
    CHECK(got == (taken ? 13 : 23));
  }
  CHECK(number.to_host()[2] == 2);
  CHECK(step.statistics().builds == 1);
}

TEST_CASE_METHOD(with_number, "a body's own condition starts anew in each turn", "[gpu]") {
  for (const int times : {2, 3}) {
    const int got = run([&](recorder& g) {
      const ec::condition outer = g.condition(true);
      g.repeat_while(outer, [&](recorder& body) {
        const ec::condition inner = body.condition(true);
        body.repeat_while(inner, [&](recorder& core) {
          add(core, 2);
          ec::launch(core, one, count_to{}, number.data() + 2, times, inner);
        });
        add(body, 1);
        ec::launch(body, one, count_to{}, number.data() + 1, 2, outer);
      });
    });
    CHECK(got == (times == 2 ? 221221 : 22212221));
  }
  CHECK(step.statistics().builds == 1);
}

TEST_CASE_METHOD(with_number, "an outer condition keeps its value from turn to turn", "[gpu]") {
  const int got = run([&](recorder& g) {
    const ec::condition more = g.condition(true);
    const ec::condition first = g.condition(true);
    g.repeat_while(more, [&](recorder& body) {
      body.when(first, [&](recorder& once) {
        add(once, 1);
        ec::launch(once, one, set_to, false, first);
      });
      add(body, 2);
      ec::launch(body, one, count_to{}, number.data() + 1, 3, more);
    });
  });
  CHECK(got == 1222);
}

TEST_CASE_METHOD(with_number, "loops whose bodies fork run side by side", "[gpu]") {
  constexpr std::size_t graphs = 4;
  const on_stream streams[graphs];
  ec::graph loops[graphs];
  const device_array<int> all(8 * graphs);
  const auto record = [&](recorder& g, int* own, std::size_t round) {
    const ec::condition more = g.condition(true);
    g.repeat_while(more, [&](recorder& body) {
      const auto filled = body.fill(own, 7, 4);
      const auto counted = ec::launch(body.after(), one, count_to{}, own + 4, 4, more);
      const auto slow = ec::launch(body.after(), one, append{}, own + 5, 0, 8000);
      const auto blocks = ec::grid_dims(round % 2) & ec::block_dims<1>();
      ec::launch(body.after(filled, counted, slow), blocks, append{}, own + 5, 0);
    });
  };
  for (std::size_t round = 0; round < 2000; ++round) {
    for (std::size_t k = 0; k < graphs; ++k)
      loops[k].run(streams[k].stream, [&](recorder& g) { record(g, all.data() + 8 * k, round); });
  }
  CHECK(std::ranges::count(all.to_host(), 7) == 4 * graphs);
}

TEST_CASE_METHOD(with_number, "a loop in flight outlasts a change and its graph", "[gpu]") {
  const auto start = [&](int digit, bool has_more_steps) {
    step.run(stream, [&](recorder& g) {
      const ec::condition more = g.condition(true);
      g.repeat_while(more, [&](recorder& body) {
        ec::launch(body, one, append{}, number.data(), digit, 10'000'000);
        if (has_more_steps) add(body, 0, 0);
        ec::launch(body, one, count_to{}, number.data() + 1, 2, more);
      });
    });
  };
  start(1, false);
  start(2, false);
  start(3, true);
  start(4, true);
  step = {};
  CHECK(number.to_host()[0] == 11223344);
}
