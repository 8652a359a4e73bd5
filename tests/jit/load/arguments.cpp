// What reaches the driver when a run-time kernel is launched, and what is refused first.
#include "support/buffer.hpp"
#include "support/jit.hpp"
#include "support/model_driver.hpp"

namespace {

struct with_model : fresh_cache {
  model_driver model;
};

constexpr auto axpy = "__global__ void axpy(float* x, float a, int n) { *x = a * n; }";
constexpr auto shape = ec::grid_dims(2) & ec::block_dims<32>();
float* const nowhere = nullptr;

template <class... Values>
std::string bytes_of(Values... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

}  // namespace

TEST_CASE_METHOD(with_model, "with no signature, the arguments must match the parameters") {
  model.parameter_sizes = {8, 4, 4};
  const auto kernel = jit::program(axpy).kernel("axpy");
  const auto launch = [&](auto... args) { ec::launch(nullptr, shape, kernel, args...); };
  CHECK_THROWS_WITH(launch(nowhere, 1.F), says("axpy", "3 parameters", "2 arguments"));
  CHECK_THROWS_WITH(launch(nowhere, 1.F, 2, 3), says("3 parameters", "4 arguments"));
  CHECK_THROWS_WITH(launch(nowhere, 1.0, 2),
                    says("argument 2 is double (8 bytes)", "float (4 bytes)"));
  CHECK_THROWS_WITH(launch(nowhere, 1, 2), says("argument 2 is int", "float"));
  CHECK(model.launches.empty());
  launch(nowhere, 1.5F, 2);
  CHECK(model.launches.at(0).arguments.at(1) == bytes_of(1.5F));
}

TEST_CASE_METHOD(with_model, "a pointer to other numbers is refused wherever the symbol tells") {
  model.parameter_sizes = {8};
  const auto takes = [](const std::string& type, auto* pointer) {
    try {
      const jit::program program(
          "#include <cstdint>\nstruct __half; struct own;\n__global__ void k(" + type + ") {}");
      ec::launch(nullptr, shape, program.kernel("k"), pointer);
      return true;
    } catch (const ec::launch_error& refusal) {
      CHECK_THAT(refusal.what(), says("argument 1 is", "Pass that type"));
      return false;
    }
  };
  double real = 0;
  double* row = &real;
  std::int_fast32_t fast = 0;
  std::uint16_t bits = 0;
  char byte = 0;
  for (const char* other :
       {"float*", "const long*", "float4*", "__half*", "double**", "float (*)[16]"})
    CHECK(!takes(other, &real));
  for (const char* same : {"const double*", "double2*", "void*", "unsigned char*", "own*"})
    CHECK(takes(same, &real));
  CHECK(!takes("float**", &row));
  CHECK(takes("int_fast32_t*", &fast) == (sizeof fast == 4));
  CHECK(takes("__half*", &bits));
  CHECK(takes("float*", &byte));
}

TEST_CASE_METHOD(with_model, "only an extern \"C\" kernel's parameters are counted by a refusal") {
  model.parameter_sizes = {8, 4, 4};
  ec::launch(nullptr, shape, jit::program(axpy).kernel("axpy"), nowhere, 1.F, 2);
  CHECK(model.parameters_refused == 0);

  const auto plain = jit::program(std::string("extern \"C\" ") + axpy).kernel("axpy");
  CHECK_THROWS_WITH(ec::launch(nullptr, shape, plain), says("3 parameters", "0 arguments"));
  CHECK(model.parameters_refused == 1);
}

TEST_CASE_METHOD(with_model, "with a signature, the arguments convert") {
  model.parameter_sizes = {8, 4, 4};
  const jit::program program(axpy);
  ec::launch(nullptr, ec::make_config(shape, {.priority = -1}),
             program.kernel<void(float*, float, int)>("axpy"), nullptr, short{3}, 'a');
  CHECK(model.launches.at(0).arguments ==
        std::vector{bytes_of(nowhere), bytes_of(3.F), bytes_of(97)});
  CHECK(model.launches.at(0).find(CU_LAUNCH_ATTRIBUTE_PRIORITY) != nullptr);

  const auto wrong = program.compile(code_type::cubin).kernel<void(float*, double, int)>("axpy");
  CHECK_THROWS_WITH(ec::launch(nullptr, shape, wrong, nullptr, 1.0, 1),
                    says("argument 2 is double"));
}

TEST_CASE_METHOD(with_model, "a reference parameter takes an address, or binds with a signature") {
  model.parameter_sizes = {8};
  const jit::program program("__global__ void set(long& x) { x = 1; }");
  long value = 0;
  CHECK_THROWS_WITH(ec::launch(nullptr, shape, program.kernel("set"), value),
                    says("argument 1 is long", "long&", "its address"));
  ec::launch(nullptr, shape, program.kernel("set"), &value);
  ec::launch(nullptr, shape, program.kernel<void(long&)>("set"), value);
  for (const auto& launch : model.launches) CHECK(launch.arguments.at(0) == bytes_of(&value));
  CHECK(model.launches.size() == 2);
}

TEST_CASE_METHOD(with_model, "to_kernel_argument and inspect serve each kind of run-time kernel") {
  const jit::program program(R"(
    __global__ void set(int* x) { *x = 1; }
    struct setter { __device__ void operator()(auto, int* x) const { *x = 1; } };)");
  int cell = 0;
  user::buffer owner(&cell);
  const auto passes_pointer = [&](const auto& kernel) {
    ec::launch(nullptr, shape, kernel, owner);
    return model.launches.back().arguments.back() == bytes_of(&cell) &&
           ec::inspect(nullptr, shape, kernel, owner).registers == 32;
  };
  model.parameter_sizes = {8};
  CHECK(passes_pointer(program.kernel("set")));
  CHECK(passes_pointer(program.kernel<void(int*)>("set")));

  model.parameter_sizes = {4, 8};
  const auto setter = program.specialize("setter");
  CHECK(passes_pointer(setter));
  CHECK(setter.compile(shape, owner).bytes().data() == setter.compile(shape, &cell).bytes().data());
}

TEST_CASE_METHOD(with_model, "a kernel outlives its program, and its code goes at the next load") {
  model.parameter_sizes = {8, 4, 4};
  std::optional kernel = jit::program(axpy).compile(code_type::cubin).kernel("axpy");
  for (const int device : {0, 1}) {
    ec::launch(model_driver::stream_on(device), shape, *kernel, nowhere, 1.F, 2);
    CHECK(model.launches.back().device == device);
  }
  CHECK(model.loaded_libraries.size() == 1);
  for (int cycle = 0; cycle < 3; ++cycle) {
    const int unloaded = model.unloaded_libraries;
    kernel.reset();
    CHECK(model.unloaded_libraries == unloaded);
    ec::launch(nullptr, shape, kernel.emplace(jit::program(axpy).kernel("axpy")), nowhere, 1.F, 2);
    CHECK(model.loaded_libraries.size() == 1);
  }
  CHECK(!model.ended_a_capture);
  CHECK(model_driver::capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
}

TEST_CASE_METHOD(with_model, "with no arch, the target is the device in use") {
  jit::set_default_options({});
  model.architectures = {86, 90};
  CHECK_THAT(ptx_of(axpy), says(".target sm_86"));
  const jit::object_code older = jit::program(axpy, {.arch = "sm_80"}).compile(code_type::ltoir);
  CHECK_THAT(std::string(jit::link({older}, {.ptx = true}).bytes()), says(".target sm_86"));
}

TEST_CASE_METHOD(with_model, "code that the driver cannot load is explained") {
  const auto launch = [](const jit::object_code& code) {
    ec::launch(nullptr, shape, code.kernel("axpy"), nowhere, 1.F, 2);
  };
  model.load_status = CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  model.driver_version = 12040;
  CHECK_THROWS_WITH(launch({code_type::ptx, ".version 9.9\n.target sm_90\n.entry axpy() {}"}),
                    says("version 9.9", "CUDA 12.4"));
  model.load_status = CUDA_ERROR_NO_BINARY_FOR_GPU;
  CHECK_THROWS_WITH(launch(jit::program(axpy, {.arch = "sm_80"}).compile(code_type::cubin)),
                    says("sm_90", "only for sm_80"));
}

TEST_CASE_METHOD(with_model, "a kernel gets the hierarchy and accessors that it asks for") {
  model.parameter_sizes = {4, 8, 12};
  const auto kernel = jit::program(R"(
#include <echelon/hierarchy.hpp>
#include <echelon/local_accessor.hpp>
using namespace echelon;
__global__ void tiles(decltype(grid_dims(1) & block_dims<32>()), local_accessor<signed char, dynamic>,
                      local_accessor<double, dynamic, dynamic>) {})")
                          .kernel("tiles");
  ec::launch(nullptr, shape, kernel, jit::local("i1", {3}), jit::local("f8", {4, 5}));
  CHECK(model.launches.at(0).arguments ==
        std::vector{bytes_of(2), bytes_of(3, 0), bytes_of(4, 5, 16)});
  CHECK(model.launches.at(0).config.sharedMemBytes == 16 + 4 * 5 * 8);

  CHECK_THROWS_WITH(
      ec::launch(nullptr, shape, kernel, jit::local("i1", {3}), jit::local("i8", {4, 5})),
      says("argument 2", "long, dynamic", "double, dynamic"));
  CHECK_THROWS_WITH(ec::launch(nullptr, ec::grid_dims(2) & ec::block_dims<64>(), kernel,
                               ec::local<signed char>(3), ec::local<double>(4, 5)),
                    says("the hierarchy is", "64", "32"));
}

TEST_CASE_METHOD(with_model, "a stated pointer must be to the parameter's kind of number") {
  model.parameter_sizes = {8};
  const auto code = jit::program("__global__ void k(const int*) {}").compile(code_type::cubin);
  CHECK_THROWS_WITH(ec::launch(nullptr, shape, code.kernel<void(double*)>("k"), nullptr),
                    says("double*", "int const*"));
  CHECK_THROWS_WITH(ec::launch(nullptr, shape, code.kernel<void(float*)>("k"), nullptr),
                    says("float*"));
  ec::launch(nullptr, shape, code.kernel<void(int*)>("k"), nullptr);
  ec::launch(nullptr, shape, code.kernel<void(const unsigned*)>("k"), nullptr);
  ec::launch(nullptr, shape, code.kernel<void(void*)>("k"), nullptr);
  CHECK(model.launches.size() == 3);
}

TEST_CASE_METHOD(with_model, "an accessor never arrives as an extern \"C\" kernel's pointer") {
  model.parameter_sizes = {8};
  const jit::program program(R"(#include <echelon/local_accessor.hpp>
    extern "C" __global__ void pointer(float*) {}
    extern "C" __global__ void accessor(echelon::local_accessor<float, echelon::dynamic>) {})");
  const auto launch = [](const auto& kernel) {
    ec::launch(nullptr, shape, kernel, jit::local("f4", {16}));
  };
  for (int run = 0; run < 2; ++run, forget_memory()) {
    const jit::object_code ptx = program.compile(code_type::ptx);
    for (const auto& code :
         {jit::program(program).compile(code_type::cubin), ptx, jit::link({ptx})}) {
      CHECK_THROWS_WITH(launch(code.kernel("pointer")),
                        says("argument 1 is an accessor", "a pointer"));
      CHECK_NOTHROW(launch(code.kernel("accessor")));
    }
  }
  const jit::object_code bare(code_type::cubin, program.compile(code_type::cubin).bytes());
  CHECK_THROWS_WITH(ec::launch(nullptr, shape, bare.kernel("pointer"), ec::local<float>(16)),
                    says("State the kernel's signature"));
  CHECK_NOTHROW(launch(bare.kernel<void(ec::local_accessor<float, ec::dynamic>)>("accessor")));
}

TEST_CASE_METHOD(with_model,
                 "LTO-IR for sm_80 is launched as sm_80 code, whatever it is linked for") {
  const auto runs_as_hopper = [&](const jit::object_code& code) {
    ec::launch(nullptr, ec::make_config(shape, {.programmatic_dependency = true}),
               code.kernel("k"));
    const bool overlaps = model.launches.back().find(
                              CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION) != nullptr;
    if (!overlaps)
      CHECK_THROWS_WITH(ec::launch(nullptr, shape & ec::cluster_dims(2), code.kernel("k")),
                        says("built for sm_80"));
    return overlaps;
  };
  for (int run = 0; run < 2; ++run, forget_memory()) {
    for (const std::string arch : {"sm_80", "sm_90"}) {
      const auto ir =
          jit::program("__global__ void k() {}", {.arch = arch}).compile(code_type::ltoir);
      CAPTURE(run, arch);
      CHECK(runs_as_hopper(jit::link({ir})) == (arch == "sm_90"));
      CHECK(runs_as_hopper(jit::link({jit::link({ir}, {.ptx = true})})) == (arch == "sm_90"));
      CHECK(runs_as_hopper(jit::link({{code_type::ltoir, ir.bytes()}})) == (arch == "sm_90"));
    }
  }
}

TEST_CASE_METHOD(with_model,
                 "a link on a later GPU of a family takes a target that its inputs have") {
  jit::set_default_options({});
  model.architectures = {103, 103};
  const jit::program plain("__global__ void k() {}",
                           {.arch = "sm_100", .relocatable_device_code = true});
  CHECK_NOTHROW(jit::link({plain.compile(code_type::cubin)}).kernel("k"));
  const jit::program family(
      R"(__global__ void k() { asm volatile("tcgen05.fence::before_thread_sync;"); })",
      {.arch = "sm_100f"});
  CHECK_NOTHROW(jit::link({family.compile(code_type::ltoir)}).kernel("k"));
}

TEST_CASE("jit::local takes ten types and one to three extents, and refuses the rest by name") {
  for (const char* type : {"i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"}) {
    CHECK(jit::local(type, {0}).element_type() == type);
  }
  const ec::local_accessor<float, 16, ec::dynamic> tile = jit::local("f4", std::vector{16, 7});
  CHECK(tile.extent(1) == 7);
  using wrong = ec::local_accessor<int, 16>;
  CHECK_THROWS_WITH(wrong(jit::local("i4", {15})), says("{15}", "int, 16"));
  CHECK_THROWS_WITH(jit::local("f2", {1}), says("\"f2\"", "f4 f8"));
  CHECK_THROWS_WITH(jit::local("f4", {}), says("0 extents"));
  CHECK_THROWS_WITH(jit::local("f4", {1, 2, 3, 4}), says("4 extents"));
  CHECK_THROWS_WITH(jit::local("f4", {1, -2}), says("-2"));
  CHECK_THROWS_WITH(jit::local("f4", {1LL << 32}), says("4294967296"));
}
