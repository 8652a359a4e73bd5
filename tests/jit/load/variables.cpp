// Finding, setting and reading a variable from the host.
#include <thread>

#include "support/green_stream.hpp"
// This one imports.
#include "stateful.hpp"

TEST_CASE_METHOD(fresh_cache,
                 "a variable is found by its name, and its size is checked, with no GPU") {
  for (const code_type form : {code_type::cubin, code_type::ptx}) {
    const jit::object_code code =
        jit::program(stateful).compile(form, {"&weights", "&scale<short>"});
    for (const char* name : {"&weights", "weights", " & ::weights"})
      CHECK(code.variable<table>(name).size_bytes() == 16);
    CHECK(code.variable<float[]>("weights").size_bytes() == 16);
    CHECK(code.variable<int>("&physics::steps").size_bytes() == 4);
    CHECK(code.variable<double>("physics::hidden").size_bytes() == 8);
    CHECK(code.variable<long>("total").size_bytes() == 8);
    CHECK(code.variable<short>("scale<short>").size_bytes() == 2);

    CHECK_THROWS_WITH(code.variable<float>("weights"), says("weights has 16 bytes", "has 4"));
    CHECK_THROWS_WITH(code.variable<double[]>("physics::steps"), says("4 bytes", "element", "8"));
    CHECK_THROWS_WITH(code.variable<int>("steps"), says("\"steps\"", "physics::steps"));
    CHECK_THROWS_WITH(code.variable<int>("step"), says("no __device__"));
  }
  CHECK_THROWS_WITH(jit::program(stateful).compile(code_type::ltoir).variable<long>("total"),
                    says("link"));
}

TEST_CASE_METHOD(with_libraries, "a variable is refused on the stream of a graph's run") {
  const auto total = program.compile(code_type::cubin).variable<long>("total");
  ec::graph graph;
  CHECK_THROWS_WITH(graph.run(nullptr, [&](ec::graph::recorder&) { total.set(nullptr, 1); }),
                    says("set the variable total", "capture"));
  CHECK_THROWS_WITH(
      graph.run(nullptr, [&](ec::graph::recorder&) { std::ignore = total.get(nullptr); }),
      says("get the variable total", "ahead"));
}

TEST_CASE_METHOD(fresh_cache, "a variable that a compile is given by value gets the way out") {
  const jit::program counting("__device__ int count;");
  CHECK_THROWS_WITH(counting.compile_runnable({"count"}), says("as in &name"));
  CHECK(counting.compile_runnable({"&count"}).variable<int>("count").size_bytes() == 4);
}

TEST_CASE_METHOD(fresh_cache, "a name that two linked sources have is refused") {
  const auto part = [](const std::string& name) {
    return jit::program("static __device__ int own; __global__ void " + name + "() { ++own; }",
                        {.name = name + ".cu", .relocatable_device_code = true})
        .compile(code_type::cubin);
  };
  CHECK_NOTHROW(jit::link({part("a")}).variable<int>("own"));
  CHECK_THROWS_WITH(jit::link({part("a"), part("b")}).variable<int>("own"),
                    says("several variables", "own"));
}

TEST_CASE_METHOD(with_libraries,
                 "an array of bool is read, and a source lasts until it is copied") {
  const auto flags =
      jit::program("__device__ bool flags[4];").compile_runnable().variable<bool[]>("flags");
  flags.set(nullptr, std::array{true, false, true, false});
  CHECK(model.host_functions.size() == 1);
  CHECK(flags.get(nullptr) == std::vector{true, false, true, false});
  CHECK(!model.ended_a_capture);
}

TEST_CASE_METHOD(on_gpu, "variables of each kind are set and read in stream order", "[gpu]") {
  cudaStream_t stream = nullptr;
  ec::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (const jit::program_options& options :
       {jit::program_options{}, {.relocatable_device_code = true}, {.arch = "compute_75"}}) {
    const jit::program program(stateful, options);
    const auto step = program.kernel("step");
    const auto weigh = program.kernel<void(range)>("weigh");
    const jit::object_code code = program.compile(code_type::cubin);
    const auto steps = code.variable<int>("physics::steps");
    const auto weights = code.variable<float[]>("weights");
    const auto total = code.variable<long>("total");
    CHECK(steps.get(stream) == 5);

    // The stream is held up while the host goes on, and each value is gone before it is needed.
    ec::check(cudaLaunchHostFunc(
        stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); },
        nullptr));
    total.set(stream, 1000);
    for (const float weight : {1.F, 10.F}) {
      weights.set(stream, table{weight, weight, weight, 0});
      ec::launch(stream, one_thread, step);
      ec::launch(stream, one_thread, weigh, range{1, 4});
    }
    CHECK(total.get(stream) == 1000 + 2 * 6 + 20 * 7);
    CHECK(*total.data() == 1152);
    CHECK(weights.get(stream) == std::vector<float>{10, 10, 10, 0});
    CHECK(code.variable<double>("physics::hidden").get(stream) == 2);
    ec::check(cudaMemset(steps.data(), 0, steps.size_bytes()));
    CHECK(steps.get(nullptr) == 0);
    std::thread([&] { steps.set(stream, 9); }).join();
    CHECK(steps.get(stream) == 9);
    CHECK_THROWS_WITH(weights.set(stream, std::vector<float>(3)), says("16 bytes", "12"));
  }
  ec::check(cudaStreamDestroy(stream));
}

TEST_CASE_METHOD(on_gpu, "a variable may be set before any kernel is asked for", "[gpu]") {
  for (const jit::program_options& options : {jit::program_options{},
                                              {.arch = "compute_75"},
                                              {.arch = "compute_80", .lineinfo = true},
                                              {.link_time_optimization = true},
                                              {.relocatable_device_code = true}}) {
    CAPTURE(options.to_flags());
    const jit::program program(stateful, options);
    const auto steps = program.compile_runnable({"skip<3>"}).variable<int>("physics::steps");
    steps.set(nullptr, 20);
    ec::launch(nullptr, one_thread, program.kernel("step"));
    ec::launch(nullptr, one_thread, program.kernel("skip<3>"));
    CHECK(steps.get(nullptr) == 24);
  }
}

TEST_CASE_METHOD(on_gpu, "a variable is set in a graph, and on another context's stream", "[gpu]") {
  const jit::object_code code = jit::program(stateful).compile(code_type::cubin);
  const auto steps = code.variable<int>("physics::steps");
  ec::graph graph;
  for (const int start : {10, 20, 30}) {
    graph.run(nullptr, [&](ec::graph::recorder& g) {
      g.capture([&](cudaStream_t on) {
        steps.set(on, start);
        CHECK_THROWS_WITH(steps.get(on), says("captured"));
      });
      ec::launch(g, one_thread, code.kernel("step"));
    });
    graph.launch(nullptr);
    CHECK(steps.get(nullptr) == start + 1);
  }
  CHECK(graph.statistics().builds == 1);

  const green_stream other;
  steps.set(other, 50);
  ec::launch(other, one_thread, code.kernel("step"));
  CHECK(steps.get(other) == 51);
}

TEST_CASE_METHOD(on_gpu, "the native handles serve CUDA's own calls", "[gpu]") {
  const jit::object_code code = jit::program(stateful).compile(code_type::cubin);
  cudaKernel_t found = nullptr;
  ec::check(cudaLibraryGetKernel(&found, code.native_handle(), code.lowered_name("step").c_str()));
  CHECK(found == code.kernel("step").native_handle());
  ec::check(cudaLaunchKernel(found, 1, 1, nullptr, 0, nullptr));
  CHECK(code.variable<int>("physics::steps").get(nullptr) == 6);
}
