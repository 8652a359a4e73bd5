// The kernels of a program share its variables, and what would split one is refused.
#include "stateful.hpp"

TEST_CASE_METHOD(with_libraries, "the kernels and variables of a program come from one library") {
  for (int pass = 0; pass < 2; ++pass) {  // the second from the cache
    forget_memory();
    const jit::program own(stateful);
    CUlibrary first = library_of(own.kernel("step"));
    CHECK(library_of(own.kernel<void(range)>("weigh")) == first);
    const jit::object_code code = own.compile(code_type::cubin, {"&weights"});
    CHECK(code.native_handle() == first);
    const void* address = code.variable<table>("&weights").data();
    CHECK(address == model.variables.at({first, "weights"}).data());
    CHECK(library_of(jit::program(stateful).kernel("step")) != first);
  }
}

TEST_CASE_METHOD(with_libraries,
                 "a variable follows kernels that were linked, or are for a later GPU") {
  for (const jit::program_options& options : {jit::program_options{.relocatable_device_code = true},
                                              {.link_time_optimization = true},
                                              {.arch = "compute_75"},
                                              {.arch = "compute_90"},
                                              {.arch = "compute_80", .lineinfo = true}}) {
    for (const code_type form : {code_type::cubin, code_type::ptx}) {
      CAPTURE(options.to_flags(), form);
      const jit::program own(stateful, options);
      CUlibrary first = library_of(own.kernel("step"));
      const void* address = own.compile(form).variable<table>("weights").data();
      CHECK(address == model.variables[{first, "weights"}].data());
    }
  }
}

TEST_CASE_METHOD(with_libraries, "templates that one compile has share its library") {
  const jit::object_code all = program.compile(code_type::cubin, {"skip<1>", "skip<2>"});
  CHECK(stderr_of([&] {
          CUlibrary first = library_of(program.kernel("step"));
          CHECK(library_of(program.kernel("skip<1>")) == first);
          CHECK(library_of(program.kernel<void()>("skip<2>")) == first);
          CHECK(all.native_handle() == first);
        }).empty());
  CHECK_NOTHROW(all.variable<int>("physics::steps"));
}

TEST_CASE_METHOD(with_libraries, "compile_runnable gives the code that kernels come from") {
  for (const jit::program_options& options : {jit::program_options{.relocatable_device_code = true},
                                              {.link_time_optimization = true},
                                              {.arch = "compute_80"},
                                              {.arch = "compute_80", .lineinfo = true}}) {
    CAPTURE(options.to_flags());
    const jit::program own(stateful, options);
    const void* address =
        own.compile_runnable({"skip<1>", "skip<2>"}).variable<table>("weights").data();
    for (const char* name : {"skip<2>", "step", "skip<1>"})
      CHECK(address == model.variables[{library_of(own.kernel(name)), "weights"}].data());
  }
  CHECK_THROWS_WITH(jit::program(stateful, {.relocatable_device_code = true})
                        .compile(code_type::cubin)
                        .variable<long>("total"),
                    says("relocatable", "compile_runnable"));
  model.load_status = CUDA_ERROR_NO_BINARY_FOR_GPU;
  CHECK_THROWS_WITH(program.compile(code_type::cubin).variable<long>("total").data(),
                    says("compile_runnable"));
}

TEST_CASE_METHOD(with_libraries, "a shape's variables outlive its specialisation") {
  const auto address = [&] {
    return program.specialize("functor").compile(one_thread).variable<int>("physics::steps").data();
  };
  const int* first = address();
  CHECK(address() == first);
}

TEST_CASE_METHOD(with_libraries,
                 "a kernel that would split a written variable is refused, cold and warm") {
  for (int pass = 0; pass < 2; ++pass) {
    forget_memory();
    const jit::program own(stateful);
    CUlibrary first = library_of(own.kernel("skip<1>"));
    CHECK_THROWS_WITH(own.kernel("skip<2>"), says("would have two copies", "one compile"));
    CHECK_THROWS_WITH(own.kernel_async("skip<3>").get(), says("would have two copies"));
    CHECK(library_of(own.kernel("step")) == first);
    CHECK(own.compile(code_type::cubin).variable<table>("weights").data() ==
          static_cast<void*>(model.variables[{first, "weights"}].data()));
  }
  model.parameter_sizes = {sizeof one_thread};
  const jit::specialization shaped = program.specialize("functor");
  ec::launch(nullptr, one_thread, shaped);
  CHECK_NOTHROW(shaped.compile(ec::block_dims(2)));
  CHECK_THROWS_WITH(ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims(2), shaped),
                    says("two copies", "as an argument"));
  CHECK_NOTHROW(ec::launch(nullptr, one_thread, program.specialize("functor")));
}

TEST_CASE_METHOD(with_libraries, "a variable is split only by kernels that reach it") {
  for (const bool optimizes_link : {false, true}) {
    for (int pass = 0; pass < 2; ++pass) {
      forget_memory();
      const jit::program own(R"(__device__ int count;
        __device__ int* far = &count;
        __device__ __noinline__ int add() { return ++*far; }
        __global__ void plain() { add(); }
        template <int N> __global__ void k() { if (N > 2) ++count; })",
                             {.link_time_optimization = optimizes_link});
      const auto first = own.kernel("k<1>");
      CHECK(library_of(own.kernel("k<2>")) != library_of(first));
      CUlibrary counting = library_of(own.kernel("k<3>"));
      CHECK(library_of(own.kernel("plain")) == counting);
      CHECK_THROWS_WITH(own.kernel("k<4>"), says("count", "two copies"));
    }
  }
}

TEST_CASE_METHOD(with_libraries, "headers that change places give no old kernel") {
  const auto library = [&](const jit::program& own, const char* a, const char* b) {
    save(path / "a.h", a);
    save(path / "b.h", b);
    return library_of(own.kernel("k"));
  };
  const auto with = [&](const std::string& use) {
    return jit::program("__device__ int runs;\n__global__ void k(int* x) { *x = " + use +
                            " +\n#include <a.h>\n-\n#include <b.h>\n; }",
                        {.include_path = {path}});
  };
  for (const jit::program& own : {with("runs"), with("++runs")}) {
    CUlibrary first = library(own, "7", "2");
    CHECK(library(own, "7", "2") == first);
    CHECK(library(own, "2", "7") != first);
  }
  const jit::program held = with("++runs");
  const auto old = held.kernel("k");
  CHECK_THROWS_WITH(library(held, "7", "2"), says("runs", "two copies", "Drop the old kernels"));
}

TEST_CASE_METHOD(with_libraries,
                 "a program holds a bounded number of the kernels that were dropped") {
  const jit::program own(
      "__device__ const int table[2]{1, 2};\ntemplate <int N> __global__ void k(int* x) { *x = "
      "table[*x] + N; }");
  for (int n = 0; n < 70; ++n) library_of(own.kernel("k<" + std::to_string(n) + '>'));
  CHECK(model.unloaded_libraries == 6);
}

TEST_CASE_METHOD(with_libraries, "a kernel that would miss what the host sets is refused") {
  program = jit::program(R"(__constant__ float weights[4];
    __global__ void step() {}
    template <int N> __global__ void skip() { __nanosleep(weights[N]); }
    struct functor { __device__ void operator()(auto) const { __nanosleep(weights[0]); } };)");
  std::ignore = program.compile(code_type::cubin).variable<table>("weights");
  for (int twice = 0; twice < 2; ++twice) {
    CHECK_THROWS_WITH(program.kernel("skip<1>"), says("weights, which the host", "two copies"));
    CHECK_THROWS_WITH(ec::launch(nullptr, one_thread, program.specialize("functor")),
                      says("would have two copies"));
  }
  CHECK_NOTHROW(program.kernel("step"));
  CHECK_NOTHROW(program.add_header("other.h", "").kernel("skip<1>"));
}

TEST_CASE_METHOD(fresh_cache, "only a variable that device code may write counts as state") {
  const auto refusal = [](const std::string& declarations, const std::string& use,
                          const jit::program_options& options = {}) {
    const jit::program program(
        declarations + "\ntemplate <int N> __global__ void k(int i, float* x) { " + use + "; }",
        options);
    try {
      std::ignore = std::pair(program.kernel("k<1>"), program.kernel("k<2>"));
      return std::string();
    } catch (const ec::error& failure) {
      return std::string(failure.what());
    }
  };
  const std::string tables =
      "__device__ const float table[3]{1, 2, 3}; __constant__ float fixed[2]; __device__ float "
      "state[2];";
  CHECK(refusal(tables, "x[i] = table[i] + fixed[i] + state[i]; printf(\"x\"); assert(i)").empty());
  CHECK(refusal(tables, "for (int j = 0; j < i; ++j) x[j] = table[j]", {.lineinfo = true}).empty());
  CHECK(refusal("#include <curand_kernel.h>",
                "curandState s; curand_init(1, i, 0, &s); *x = curand(&s)")
            .empty());
  for (const char* use :
       {"state[i] = 1", "atomicAdd(state, 1)", "(i ? state : x)[1] = 2", "*(float**)x = state"})
    CHECK_THAT(refusal(tables, use), says("variable state"));
  CHECK_THAT(refusal(tables + "__device__ float* far = state;", "far[i] = 1"),
             says("variable state"));

  const std::string calls = tables + R"(
    __device__ __noinline__ float at(const float* from, int i) { return from[i]; }
    __device__ __noinline__ void put(int i, float* to) { to[i] = 1; }
    __device__ __noinline__ void pass(float* to, int i) { put(i, to); }
    __device__ __noinline__ float* next(float* from) { return from + 1; }
    struct two { float* at[2]; };
    __device__ __noinline__ void pick(two both, int i) { *both.at[i] = 1; })";
  for (const jit::program_options& options :
       {jit::program_options{}, {.debug = true}, {.link_time_optimization = true}}) {
    CAPTURE(options.to_flags());
    CHECK(refusal(calls, "x[i] = table[i] + at(table, i) + at(state, i); pass(x, i)", options)
              .empty());
    CHECK_THAT(refusal(calls, "pass(state, i)", options), says("variable state"));
  }
  for (const char* use : {"*next(state) = 1", "pick({x, state}, i)"})
    CHECK_THAT(refusal(calls, use), says("variable state"));

  const std::string constants = R"(
    namespace n { __device__ const float a[2][2]{{1, 2}}, b[2]{3, 4}; }
    struct point { float x, y; };
    struct tally { mutable int n; };
    __device__ const point points[2]{{1, 2}};
    __device__ const tally count{1};
    __device__ const float* const both[2]{n::a[0], n::b};
    __device__ float start[2]{1, 2};
    struct base { __device__ virtual int f() { return 1; } };
    struct derived : base { __device__ int f() override { return 2; } };)";
  for (const jit::program_options& options :
       {jit::program_options{}, {.standard = "c++11"}, {.link_time_optimization = true}}) {
    CHECK(refusal(constants, "x[both[i] - n::b] = 1; *(const point**)x = points", options).empty());
    CHECK_THAT(refusal(constants, "++count.n", options), says("variable count"));
  }
  CHECK(refusal(constants, "base b; derived d; *x = (i ? &b : &d)->f()").empty());
  CHECK_THAT(refusal(constants, "*(const float**)x = start"),
             says("variable start", "declare it const"));
}
