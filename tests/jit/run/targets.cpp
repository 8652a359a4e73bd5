#include "support/model_driver.hpp"
// This one imports.
#include "support/jit.hpp"

namespace {

constexpr auto by_target = R"(
__global__ void tell(int* x) { *x = __CUDA_ARCH__; }
struct told { __device__ void operator()(auto, int* x) const { *x = __CUDA_ARCH__; } };)";
constexpr auto fenced = R"(__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); })";
constexpr auto a_thread = ec::grid_dims(1) & ec::block_dims<1>();

jit::object_code shaped_for(const jit::program_options& options) {
  return jit::program(by_target, options)
      .specialize("told")
      .compile(a_thread, static_cast<int*>(nullptr));
}

}  // namespace

TEST_CASE_METHOD(fresh_cache,
                 "a kernel for a virtual architecture is PTX where a cubin would not run") {
  model_driver model;
  CHECK(shaped_for({.arch = "compute_80"}).type() == code_type::ptx);
  CHECK(shaped_for({.arch = "compute_90"}).type() == code_type::cubin);
  CHECK(shaped_for({.arch = "sm_80"}).type() == code_type::cubin);
  CHECK_THAT(shaped_for({.arch = "compute_80", .ptxas_options = {"-v"}}).log(),
             says("for 'sm_90'"));
  model.architectures = {86, 80};
  CHECK(shaped_for({.arch = "compute_80"}).type() == code_type::cubin);
  model.architectures = {80, 90};
  CHECK(shaped_for({.arch = "compute_80"}).type() == code_type::ptx);
}

TEST_CASE_METHOD(fresh_cache, "what a build machine compiles for compute_80 serves a later GPU") {
  std::ignore = jit::program(by_target, {.arch = "compute_80"}).kernel("tell");
  const model_driver model;
  const auto before = builds();
  std::ignore = jit::program(by_target, {.arch = "compute_80"}).kernel("tell");
  CHECK(builds() == before);
}

TEST_CASE_METHOD(fresh_cache, "a specialisation has code for each architecture of the machine") {
  jit::set_default_options({});
  model_driver model;
  model.architectures = {80, 90};
  model.parameter_sizes = {sizeof a_thread, 8};
  const auto told = jit::program(by_target).specialize("told");
  const auto before = builds();
  for (const int device : {0, 1, 0, 1})
    ec::launch(model_driver::stream_on(device), a_thread, told, static_cast<int*>(nullptr));
  CHECK(builds() == before + 2);
  CHECK(model.loaded_libraries.size() == 2);
}

TEST_CASE_METHOD(fresh_cache, "a GPU that is newer than NVRTC gets code that it can run") {
  jit::set_default_options({});
  model_driver model;
  model.architectures = {99, 99};
  CHECK(shaped_for({}).type() == code_type::cubin);
  CHECK_THAT(shaped_for({.ptxas_options = {"-v"}}).log(), says("for 'sm_90'"));
  model.architectures = {200, 200};
  CHECK(shaped_for({}).type() == code_type::ptx);
  CHECK_THROWS_WITH(jit::program(by_target).compile(code_type::cubin), says("NVRTC 1", "sm_200"));
  model.architectures = {35, 35};
  CHECK_THROWS_WITH(shaped_for({}), says("NVRTC 1", "sm_35"));
}

TEST_CASE_METHOD(fresh_cache, "a driver that is older than NVRTC gets no PTX") {
  model_driver model;
  model.driver_version = 12040;
  CHECK(shaped_for({.arch = "compute_80"}).type() == code_type::cubin);
  model.architectures = {200, 200};
  CHECK_THROWS_WITH(shaped_for({.arch = "compute_80"}),
                    says("CUDA 12.4", "NVRTC 1", "Update the driver"));
}

TEST_CASE_METHOD(on_gpu, "a kernel for compute_80 runs on a later GPU", "[gpu]") {
  need_gpu(9);
  const device_array<int> x(2);
  for (jit::program_options options : {jit::program_options{},
                                       {.max_register_count = 32},
                                       {.lineinfo = true},
                                       {.link_time_optimization = true},
                                       {.relocatable_device_code = true}}) {
    options.arch = "compute_80";
    const jit::program program(by_target, options);
    ec::check(cudaMemset(x.data(), 0, 8));
    ec::launch(nullptr, a_thread, program.kernel<void(int*)>("tell"), x.data());
    ec::launch(nullptr, a_thread, program.specialize("told"), x.data() + 1);
    CHECK(x.to_host() == std::vector{800, 800});
    CHECK_THROWS_WITH(
        ec::launch(nullptr, a_thread & ec::cluster_dims<2>(), program.kernel("tell"), x.data()),
        says("sm_90"));
  }
}

TEST_CASE_METHOD(fresh_cache, "code that lacks a suffix is told which") {
  CHECK_THROWS_WITH(jit::program(fenced).kernel("k"), says("wgmma", "sm_90a"));
  CHECK_THROWS_WITH(jit::program(fenced, {.arch = "sm_80"}).kernel("k"), says("sm_90a"));
  CHECK_THROWS_WITH(jit::program(fenced, {.link_time_optimization = true}).kernel("k"),
                    says("sm_90a"));
  CHECK_NOTHROW(jit::program(fenced, {.arch = "sm_90a"}).kernel("k"));
  CHECK_THROWS_WITH(
      jit::program(R"(__global__ void k() { asm("tcgen05.fence::after_thread_sync;"); })",
                   {.arch = "sm_100"})
          .kernel("k"),
      says("sm_100a"));

  const jit::object_code ptx = jit::program(fenced, {.arch = "compute_90"}).compile(code_type::ptx);
  CHECK_THROWS_WITH(jit::link({ptx}), says("sm_90a"));
  model_driver model;
  model.load_status = CUDA_ERROR_INVALID_PTX;
  CHECK_THROWS_WITH(ec::launch(nullptr, a_thread, ptx.kernel("k")), says("sm_90a"));
}

TEST_CASE_METHOD(on_gpu, "the driver's refusal of wgmma names sm_90a too", "[gpu]") {
  const jit::object_code ptx = jit::program(fenced, {.arch = "compute_90"}).compile(code_type::ptx);
  need_gpu(9);
  CHECK_THROWS_WITH(ec::launch(nullptr, a_thread, ptx.kernel("k")), says("sm_90a"));
  CHECK_THROWS_WITH(jit::link({ptx}, {.linker = jit::linker::driver}), says("sm_90a"));
}
