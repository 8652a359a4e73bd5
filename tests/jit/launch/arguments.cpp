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

TEST_CASE_METHOD(with_model, "a kernel outlives its program, and its code goes with it") {
  model.parameter_sizes = {8, 4, 4};
  std::optional kernel = jit::program(axpy).compile(code_type::cubin).kernel("axpy");
  for (const int device : {0, 1}) {
    ec::launch(model_driver::stream_on(device), shape, *kernel, nowhere, 1.F, 2);
    CHECK(model.launches.back().device == device);
  }
  CHECK(model.loaded_libraries == 1);
  kernel.reset();
  CHECK(model.loaded_libraries == 0);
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
