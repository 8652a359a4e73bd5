// Copies, fills and allocations in a graph, against the model of a driver.
#include <array>
#include <numeric>
#include <random>

#include "graph/with_graph.hpp"

namespace {

struct with_memory : with_graph {
  values cells = values(8);

  with_memory() { model.device_memory.push_back(std::as_bytes(std::span(cells))); }

  /// As if a call on the captured stream had added it.
  void capture_node(CUstream on, CUgraphNodeType type, const void* to, const void* from = nullptr) {
    CUDA_MEMCPY3D& copy =
        model_graphs::of(model.captures.at(on)).nodes.emplace_back(model_graphs::node{type}).copy;
    copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
    copy.srcDevice = reinterpret_cast<CUdeviceptr>(from);
    copy.dstDevice = reinterpret_cast<CUdeviceptr>(to);
    copy.WidthInBytes = sizeof(int);
  }
};

template <std::size_t Size>
void check_fills(with_graph& test) {
  using element = std::array<unsigned char, Size>;
  std::mt19937 random(Size);
  for (const std::size_t count : {0U, 1U, 2U, 4095U, 4097U, 20'000U}) {
    std::vector<unsigned char> bytes((count + 1) * Size + 4, 0xEE);
    test.model.device_memory.push_back(std::as_bytes(std::span(bytes)));
    element value;
    const auto period = 1 + random() % Size;
    for (std::size_t at = 0; at < Size; ++at)
      value.at(at) = static_cast<unsigned char>(at % period);
    const std::size_t start = random() % 4;
    std::vector<unsigned char> expected = bytes;
    for (std::size_t at = 0; at < count * Size; ++at) expected[start + at] = value.at(at % Size);
    test.step.run(nullptr, [&](recorder& g) {
      g.fill(reinterpret_cast<element*>(&bytes[start]), value, count);
    });
    CAPTURE(Size, count, start, period);
    CHECK((bytes == expected));
  }
}

}  // namespace

TEST_CASE_METHOD(with_graph, "a fill writes values of any size at any address, and nothing else") {
  check_fills<1>(*this);
  check_fills<2>(*this);
  check_fills<3>(*this);
  check_fills<4>(*this);
  check_fills<8>(*this);
  check_fills<12>(*this);
}

TEST_CASE_METHOD(with_memory,
                 "a copy takes a pageable source at once, and is updated if it differs") {
  const auto run_from = [&](int first) {
    step.run(nullptr, [&](recorder& g) {
      g.fill(cells.data(), -1, 8);
      for (int at = 0, value = first; at < 3; ++at, value *= 10)
        g.copy(&cells.at(unsigned(at)), &value, 1);
      g.copy(&cells[4], cells.data(), 2);
    });
  };
  run_from(1);
  run_from(1);
  CHECK(counts() == std::pair(1, 0));
  run_from(2);
  CHECK(counts() == std::pair(1, 3));
  std::ranges::fill(cells, 0);
  step.launch(nullptr);
  CHECK(cells == values{2, 20, 200, -1, 2, 20, -1, -1});
  CHECK(model.waits == 0);

  // Another allocation at the same address.
  model.device_memory.push_back(model.device_memory[0]);
  run_from(2);
  CHECK(counts() == std::pair(1, 8));
}

TEST_CASE_METHOD(with_memory, "a copy to pageable memory waits, and no copy may read that") {
  values host(4);
  cells[0] = 5;
  step.run(nullptr, [&](recorder& g) { g.copy(&host[2], cells.data(), 1); });
  CHECK(host == values{0, 0, 5, 0});
  CHECK(model.waits == 1);
  const auto passes_on = [&](std::size_t count) {
    step.run(nullptr, [&](recorder& g) {
      g.copy(&host[2], cells.data(), 1);
      g.copy(&cells[4], host.data(), count);
    });
  };
  CHECK_NOTHROW(passes_on(2));
  CHECK_THROWS_WITH(passes_on(3), says("an earlier copy of the run", "pinned"));
}

TEST_CASE_METHOD(with_memory, "a copy or a fill that would go wrong is refused") {
  int host = 0;
  int* const x = cells.data();
  step.run(nullptr, [&](recorder& g) {
    CHECK_THROWS_WITH(g.fill(&host, 1, 1), says("no pageable"));
    CHECK_THROWS_WITH(g.fill(x, 1, -1), says("count of -1"));
    CHECK_THROWS_WITH(g.fill(x, 1, SIZE_MAX / 2), says("no memory holds"));
    CHECK_THROWS_WITH(g.fill(x, 1L << 32, 1), says("does not fit"));
    CHECK_THROWS_WITH(g.copy(x, nullptr, 1), says("null pointer"));
    CHECK_THROWS_WITH(g.copy(x, x + 1, 2), says("overlap"));
    CHECK_THROWS_WITH(ec::graph().run(nullptr, [&](recorder& inner) { inner.fill(x, 2, 1); }),
                      says("would run ahead"));
    g.fill(x + 2, 7L, 2);
    g.copy(x, x + 2, 2);
  });
  CHECK(cells == values{7, 7, 7, 7, 0, 0, 0, 0});
}

TEST_CASE_METHOD(with_memory, "a captured copy is refused if either side is pageable") {
  int host = 0;
  const auto copy = [&](int* to, const int* from) {
    step.run(nullptr, [&](recorder& g) {
      g.capture([&](CUstream on) { capture_node(on, CU_GRAPH_NODE_TYPE_MEMCPY, to, from); });
    });
  };
  CHECK_NOTHROW(copy(cells.data(), &cells[1]));
  CHECK_THROWS_WITH(copy(&host, cells.data()), says("pageable", "recorder's copy"));
  CHECK_THROWS_WITH(copy(cells.data(), &host), says("pageable", "recorder's copy"));

  ec::graph inner;
  host = 3;
  step.run(nullptr, [&](recorder& g) {
    g.capture(
        [&](CUstream on) { inner.run(on, [&](recorder& i) { i.copy(cells.data(), &host, 1); }); });
    inner = {};
    host = 4;
  });
  CHECK(cells[0] == 3);
}

TEST_CASE_METHOD(with_memory, "a run frees what it allocates, and keeps its graph while it runs") {
  int scratch = 0;
  const auto run_with = [&](bool frees) {
    step.run(nullptr, [&](recorder& g) {
      g.capture([&](CUstream on) { capture_node(on, CU_GRAPH_NODE_TYPE_MEM_ALLOC, &scratch); });
      g.fill(&scratch, 9, 1);
      g.copy(cells.data(), &scratch, 1);
      if (frees)
        g.capture([&](CUstream on) { capture_node(on, CU_GRAPH_NODE_TYPE_MEM_FREE, &scratch); });
    });
    return model.live_graphs.size();
  };
  CHECK_THROWS_WITH(run_with(false), says("no step of the run frees"));
  // The model leaves the two graphs of a run's captured steps, which the driver would take.
  const std::size_t first = run_with(true);
  CHECK(cells[0] == 9);
  model.is_busy = true;
  CHECK(run_with(true) == first + 2 + 1);
  CHECK(run_with(true) == first + 4 + 2);
  model.is_busy = false;
  CHECK(run_with(true) == first + 6);
}
