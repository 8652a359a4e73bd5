// Arguments that are put together at run time.
#include <array>
#include <thread>

#include "support/model_graphs.hpp"
// This one imports.
#include "support/jit.hpp"

namespace {

constexpr auto listed = R"(
#include <echelon/hierarchy.hpp>
#include <echelon/local_accessor.hpp>
using shape = decltype(echelon::grid_dims(1) & echelon::block_dims<32>());
using tile = echelon::local_accessor<int, echelon::dynamic>;
__global__ void axpy(float* x, float a, int n) {}
extern "C" __global__ void bare(float* x, float a, int n) {}
__global__ void tiled(shape h, int* out, tile a, tile b, char add) {
  a[threadIdx.x] = 1, b[threadIdx.x] = 10;
  __syncthreads();
  atomicAdd(out, a[31] + b[0] + add + h.count(echelon::block));
}
struct summed {
  __device__ void operator()(auto, int* out, auto... values) const { atomicAdd(out, int((values + ... + 0))); }
};)";

constexpr auto grid_of_2 = ec::grid_dims(2) & ec::block_dims<32>();
using tile = ec::local_accessor<int, ec::dynamic>;
float* const no_floats = nullptr;

template <class... Values>
jit::arguments list_of(Values... values) {
  jit::arguments list;
  (list.push_back(values), ...);
  return list;
}

struct owner {
  float* pointer;
  CUstream used_on = nullptr;

  friend float* to_kernel_argument(CUstream stream, owner& self) {
    self.used_on = stream;
    return self.pointer;
  }
};

using block_of_bytes = std::array<char, 512>;

struct block_owner {
  friend block_of_bytes to_kernel_argument(CUstream, const block_owner&) { return {'a', 'b'}; }
};

struct with_lists : fresh_cache {
  model_graphs model;
  jit::program program{listed};
};

}  // namespace

TEST_CASE_METHOD(with_lists, "a list reaches the driver as the written call does") {
  model.parameter_sizes = {4, 8, 8, 8, 1};
  const auto config = ec::make_config(grid_of_2, {.shared_bytes = 4});
  const auto kernel = program.kernel("tiled");
  int out = 0;
  ec::launch(nullptr, config, kernel, &out, tile(33), jit::local("i4", {40}), 'a');
  const jit::arguments list = list_of(&out, tile(33), jit::local("i4", {40}), 'a');
  jit::arguments copy = list;
  ec::launch(nullptr, config, kernel, list);
  ec::launch(nullptr, config, kernel, copy);
  ec::launch(nullptr, config,
             program.kernel<void(std::remove_const_t<decltype(grid_of_2)>, int*, tile, tile, char)>(
                 "tiled"),
             std::move(copy));
  REQUIRE(model.launches.size() == 4);
  for (const auto& launch : model.launches) {
    CHECK(launch.arguments == model.launches[0].arguments);
    CHECK(launch.config.sharedMemBytes == 16 + 144 + 160);
  }
  CHECK(ec::inspect(nullptr, config, kernel, list).registers == 32);
  CHECK(ec::occupancy(nullptr, config, kernel, list).blocks_per_multiprocessor == 32);
}

TEST_CASE_METHOD(with_lists, "a list gets the checks of a written call") {
  model.parameter_sizes = {8, 4, 4};
  const auto check_all = [&](const auto& kernel) {
    const auto launch = [&](const jit::arguments& list) {
      ec::launch(nullptr, grid_of_2, kernel, list);
    };
    launch(list_of(no_floats, 1.F, 2));
    CHECK_THROWS_WITH(launch({}), says("3 parameters", "0 arguments"));
    CHECK_THROWS_WITH(launch(list_of(no_floats, 1.F)), says("3 parameters", "2 arguments"));
    CHECK_THROWS_WITH(launch(list_of(no_floats, 1.F, 2, 3)), says("3 parameters", "4 arguments"));
    CHECK_THROWS_WITH(launch(list_of(no_floats, 1.F, 2.F)), says("argument 3 is float", "int"));
    CHECK_THROWS_WITH(launch(list_of(no_floats, no_floats, 2)), says("argument 2 is float*"));
    CHECK_THROWS_WITH(ec::inspect(nullptr, grid_of_2, kernel, list_of(1)), says("1 arguments"));
  };
  check_all(program.kernel("axpy"));
  check_all(jit::program(listed).typed_kernel("bare"));
  const auto typed = program.kernel<void(float*, float, int)>("bare");
  check_all(typed);
  CHECK_THROWS_WITH(
      ec::launch(nullptr, grid_of_2, typed, list_of(static_cast<double*>(nullptr), 1.F, 2)),
      says("double*", "float*"));
  CHECK(model.launches.size() == 3);
}

TEST_CASE_METHOD(with_lists, "a list's numbers convert where the parameters' types are known") {
  model.parameter_sizes = {8, 4, 4};
  const auto launch = [&](const auto& kernel, auto a, auto n) {
    ec::launch(nullptr, grid_of_2, kernel, list_of(no_floats, a, n));
    return model.launches.back().arguments;
  };
  CHECK_THROWS_WITH(launch(program.kernel("bare"), 3.0, -7),
                    says("argument 2 is double", "signature"));
  const auto check = [&](const auto& kernel) {
    const auto exact = launch(kernel, 3.F, -7);
    CHECK(launch(kernel, 3.0, -7LL) == exact);
    CHECK(launch(kernel, 3ULL, static_cast<signed char>(-7)) == exact);
    CHECK(launch(kernel, true, 5U) == launch(kernel, 1.F, 5));
    CHECK_THROWS_WITH(launch(kernel, 1.F, 1LL << 31),
                      says("argument 3 is 2147483648", "2147483647"));
    CHECK_THROWS_WITH(launch(kernel, 1.F, ~0U), says("argument 3 is 4294967295"));
    CHECK_THROWS_WITH(launch(kernel, 1.F, -(1LL << 40)), says("argument 3 is -1099511627776"));
  };
  check(program.kernel("axpy"));
  check(program.typed_kernel("bare"));
  check(jit::program(listed).kernel<void(float*, float, int)>("bare"));

  // After a hierarchy, and in a graph.
  model.parameter_sizes = {4, 8, 8, 8, 1};
  ec::graph step;
  for (const long long letter : {97, 98}) {
    step.run(nullptr, [&](ec::graph::recorder& g) {
      ec::launch(g, grid_of_2, program.kernel("tiled"),
                 list_of(static_cast<int*>(nullptr), tile(32), tile(32), letter));
    });
    CHECK(model.launches.back().arguments.back() == std::string(1, static_cast<char>(letter)));
  }
}

TEST_CASE_METHOD(with_lists, "a pointer to a type that is known by name suits only that type") {
  model.parameter_sizes = {8};
  const jit::program pointers(R"(
    #include <cuda_bf16.h>
    struct mine { int a; };
    template <class T> __global__ void k(T*) {}
    struct doubling { __device__ void operator()(auto, __nv_bfloat16* x) const { *x += *x; } };)");
  alignas(16) float memory = 0;
  const auto refusal = [&](const auto& kernel, const char* element, auto* address) -> std::string {
    jit::arguments list;
    list.push_back_pointer(address, jit::type_named(element));
    try {
      ec::launch(nullptr, grid_of_2, kernel, list);
      return "";
    } catch (const ec::error& failure) {
      return failure.what();
    }
  };
  const auto suits = [&](const std::string& parameter, const char* element) {
    return refusal(pointers.typed_kernel("k<" + parameter + '>'), element, &memory).empty();
  };
  CHECK((suits("const float", "float") && suits("uint4", "unsigned") && suits("void", "short")));
  CHECK((suits("mine", "int") && suits("char", "unsigned char") && suits("long long", "long")));
  CHECK(
      !(suits("const float", "int") || suits("float", "unsigned char") || suits("char", "float")));
  CHECK(
      !(suits("uint4", "int") || suits("__nv_bfloat16", "short") || suits("bool", "signed char")));
  CHECK((suits("unsigned", "std::uint32_t") && suits("signed char", "int8_t")));
  CHECK(!(suits("float", "int32_t") || suits("int", "uint32_t") || suits("float", "flaot")));
  CHECK(model.launches.size() == 8);
  CHECK_THAT(refusal(pointers.kernel("k<void>"), "float", &std::as_const(memory)),
             says("argument 1 is float const*", "void*"));

  const jit::program values(
      "struct two { int a, b; }; __global__ void k(two) {} __global__ void p(int*) {}");
  CHECK_THROWS_WITH(ec::launch(nullptr, grid_of_2, values.typed_kernel("k"), list_of(1.5)),
                    says("argument 1 is double", "two"));
  CHECK_THROWS_WITH(ec::launch(nullptr, grid_of_2, values.typed_kernel("p"), list_of(8LL)),
                    says("argument 1 is long long", "int*"));

  model.parameter_sizes = {4, 8};
  const jit::specialization doubling = pointers.specialize("doubling");
  CHECK(refusal(doubling, "__nv_bfloat16", &memory).empty());
  CHECK_THAT(refusal(doubling, "float", &memory),
             says("(float*)", "argument 1 after the callable"));
  CHECK_THAT(refusal(doubling, "__nv_bfloat16", &std::as_const(memory)), says("argument 1 after"));
}

TEST_CASE_METHOD(with_lists, "a named pointer is refused unless it is aligned for its parameter") {
  struct row {
    std::string parameter;
    const char* element;
    size_t alignment;
    size_t element_alignment;
  };
#define ROW(type, element) row(#type, #element, alignof(type), alignof(element))
  const row rows[] = {ROW(char, char),
                      ROW(char2, char),
                      ROW(char3, char),
                      ROW(uchar4, unsigned char),
                      ROW(short, short),
                      ROW(short4, short),
                      ROW(int3, int),
                      ROW(uint2, unsigned),
                      ROW(float1, float),
                      ROW(const float4, float),
                      ROW(double, double),
                      ROW(double2, double),
                      ROW(longlong3, long),
                      ROW(float4, float2),
#if CUDA_VERSION >= 13000
                      ROW(long4_16a, long),
                      ROW(double4_32a, double),
#endif
                      {"__half2", "__half", 4, 2},
                      {"void", "double", 1, 8}};
#undef ROW
  std::string source = "#include <cuda_fp16.h>\n";
  for (size_t at = 0; at < std::size(rows); ++at)
    source += "__global__ void k" + std::to_string(at) + "(int, " + rows[at].parameter + "*) {}\n";
  const jit::program vectors(source);

  alignas(32) char memory[64];
  model.parameter_sizes = {4, 8};
  for (size_t at = 0; at < std::size(rows); ++at) {
    const row& own = rows[at];
    const auto kernel = vectors.kernel('k' + std::to_string(at));
    for (size_t offset = 0; offset <= 32; ++offset) {
      INFO(own.parameter << " at " << offset);
      const auto past = [&](size_t alignment) {
        return std::to_string(offset % alignment) + " bytes past a multiple of " +
               std::to_string(alignment) + ',';
      };
      jit::arguments list = list_of(1LL);
      const auto append = [&] {
        list.push_back_pointer(memory + offset, jit::type_named(own.element));
      };
      if (offset % own.element_alignment != 0) {
        CHECK_THROWS_WITH(append(), says(past(own.element_alignment), own.element));
        CHECK(list.size() == 1);
        continue;
      }
      append();
      model.launches.clear();
      if (offset % own.alignment == 0) {
        ec::launch(nullptr, grid_of_2, kernel, list);
        CHECK(model.launches.size() == 1);
      } else {
        CHECK_THROWS_WITH(ec::launch(nullptr, grid_of_2, kernel, list),
                          says("argument 2 starts " + past(own.alignment)));
        CHECK(model.launches.empty());
      }
    }
  }
}

TEST_CASE_METHOD(with_lists, "a list that has passed is checked again for another hierarchy") {
  model.parameter_sizes = {4, 8, 8, 8, 1};
  const auto kernel = program.kernel("tiled");
  int out = 0;
  const jit::arguments list = list_of(&out, tile(32), tile(32), 'a');
  ec::launch(nullptr, grid_of_2, kernel, list);
  CHECK_THROWS_WITH(ec::launch(nullptr, ec::grid_dims(2) & ec::block_dims<64>(), kernel, list),
                    says("hierarchy", "64"));
  CHECK(model.launches.size() == 1);
}

TEST_CASE_METHOD(with_lists, "a list takes bytes and owners, and its values can be replaced") {
  model.parameter_sizes = {8, 4, 4};
  const auto kernel = program.kernel("axpy");
  float value = 2;
  owner buffer{nullptr};
  jit::arguments list;
  list.push_back(buffer);
  list.push_back_bytes(&value, sizeof value);
  list.push_back(1);
  list.set(2, 7);
  buffer.pointer = &value;
  CUstream stream = model_driver::stream_on(1);
  ec::launch(stream, grid_of_2, kernel, list);
  ec::launch(stream, grid_of_2, kernel, &value, 2.F, 7);
  CHECK(model.launches.at(0).arguments == model.launches.at(1).arguments);
  CHECK(buffer.used_on == stream);

  CHECK_THROWS_WITH(list.set(3, 1), says("index 3", "has 3"));
  CHECK_THROWS_WITH(list.set(2, 1.F), says("int", "float"));
  CHECK_THROWS_WITH(list.set(0, &value), says("index 0"));
  CHECK_THROWS_WITH(list.push_back_bytes(&value, 0), says("got 0"));
  CHECK_THROWS_WITH(ec::launch(stream, grid_of_2, program.specialize("summed"), list),
                    says("push_back_bytes"));
  list.clear();
  list.push_back(no_floats);
  list.push_back_bytes(&value, 2);
  list.push_back(1);
  CHECK_THROWS_WITH(ec::launch(stream, grid_of_2, kernel, list), says("argument 2", "2 bytes"));
}

TEST_CASE_METHOD(with_lists,
                 "an owner gets its room after a list that had its kernel form as a value") {
  model.parameter_sizes = {sizeof(block_of_bytes)};
  const auto kernel =
      jit::program("struct block { char all[512]; }; __global__ void k(block) {}").kernel("k");
  const block_owner source;
  jit::arguments owned;
  ec::launch(nullptr, grid_of_2, kernel, list_of(block_of_bytes{'a', 'b'}));
  owned.push_back(source);
  ec::launch(nullptr, grid_of_2, kernel, owned);
  CHECK(model.launches.at(0).arguments == model.launches.at(1).arguments);
}

TEST_CASE("a list is refused once no kernel could take it") {
  jit::arguments list;
  for (int count = 0; count < 4095; ++count) list.push_back(1.0);
  CHECK_THROWS_WITH(list.push_back(1.0), says("32768 bytes", "32764"));
  CHECK(list.size() == 4095);
  list.clear();
  for (int count = 0; count < 10; ++count) list.push_back(jit::local("f4", {1}));
  CHECK_THROWS_WITH(list.push_back(jit::local("f4", {1})), says("at most 10"));
  CHECK_THROWS_WITH(list.set(9, jit::local("f8", {1})), says("element"));
}

TEST_CASE_METHOD(with_lists, "a graph sees a change in a list") {
  model.parameter_sizes = {8, 4, 4};
  const auto kernel = program.kernel("axpy");
  jit::arguments list = list_of(no_floats, 1.F, 2);
  ec::graph step;
  for (const int n : {2, 2, 3}) {
    list.set(2, n);
    step.run(nullptr, [&](ec::graph::recorder& g) { ec::launch(g, grid_of_2, kernel, list); });
  }
  CHECK(step.statistics().builds == 1);
  CHECK(step.statistics().updated_nodes == 1);
}

TEST_CASE_METHOD(on_gpu, "lists launch from two threads, in graphs, and for specialisations",
                 "[gpu]") {
  const jit::program program(listed);
  const device_array<int> out(1);
  const auto kernel = program.kernel("tiled");
  jit::arguments list = list_of(out.data(), tile(32), jit::local("i4", {20000}), char{1});
  const auto launch = [&] { ec::launch(nullptr, grid_of_2, kernel, list); };
  std::thread other(launch);
  launch();
  other.join();
  CHECK(out.to_host()[0] == 2 * 64 * 14);

  ec::graph step;
  for (const int add : {2, 3}) {
    list.set(3, static_cast<char>(add));
    step.run(nullptr, [&](ec::graph::recorder& g) { ec::launch(g, grid_of_2, kernel, list); });
  }
  CHECK(out.to_host()[0] == 64 * (28 + 15 + 16));

  ec::check(cudaMemset(out.data(), 0, sizeof(int)));
  const jit::specialization summed = program.specialize("summed");
  list = list_of(out.data());
  for (int count = 1; count <= 100; ++count) {
    count % 2 == 0 ? list.push_back(count) : list.push_back(1.0 * count);
    if (count == 2 || count == 100) ec::launch(nullptr, grid_of_2, summed, list);
  }
  CHECK(out.to_host()[0] == 64 * (3 + 5050));
}
