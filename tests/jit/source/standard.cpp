// The standard headers, in sources that were written for nvcc.
#include "standard_uses.embedded.hpp"
// This one imports.
#include "support/jit.hpp"

namespace {

constexpr auto toolkit_uses = R"(
#include <cooperative_groups.h>
#include <cub/block/block_reduce.cuh>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <curand_kernel.h>
#include <thrust/complex.h>
__global__ void beside(float* out) {
  using reduce = cub::BlockReduce<float, 32>;
  __shared__ reduce::TempStorage storage;
  curandStatePhilox4_32_10_t state;
  curand_init(1, cooperative_groups::this_thread_block().thread_rank(), 0, &state);
  const float one = thrust::abs(thrust::exp(thrust::complex<float>(0, curand_uniform(&state))));
  const float sum = reduce(storage).Sum(__half2float(__float2half(one)));
  if (threadIdx.x == 0) *out = sum;
}
)";

}  // namespace

TEST_CASE_METHOD(fresh_cache, "each standard header compiles alone", "[matrix]") {
  for (const auto& [name, use] : std::initializer_list<std::pair<const char*, const char*>>{
           {"cassert", "(assert(true), 1)"},
           {"float.h", "FLT_RADIX - 1"},
           {"limits.h", "CHAR_BIT / 8"},
           {"math.h", "sizeof(sqrt(1)) / 8"},
           {"stddef.h", "sizeof(std::byte)"},
           {"stdint.h", "uint8_t(257)"},
           {"stdio.h", "sizeof(std::printf(\"\")) / 4"},
           {"stdlib.h", "sizeof(std::abs(1)) / 4"},
           {"string.h", "sizeof(std::memcpy(0, 0, 0)) / 8"},
           {"algorithm", "std::min(1, 2)"},
           {"array", "std::array<int, 1>().size()"},
           {"bit", "std::popcount(4U)"},
           {"complex", "sizeof(std::complex<float>) / 8"},
           {"concepts", "std::same_as<int, int>"},
           {"functional", "std::plus<>()(0, 1)"},
           {"initializer_list", "std::initializer_list<int>{7}.size()"},
           {"limits", "std::numeric_limits<bool>::digits"},
           {"numeric", "std::gcd(2, 3)"},
           {"optional", "*std::optional(1)"},
           {"span", "std::span<int, 1>::extent"},
           {"tuple", "std::get<0>(std::tuple(1))"},
           {"type_traits", "std::is_void_v<void>"},
           {"utility", "std::pair(1, 2).first"}}) {
    CAPTURE(name);
    const jit::object_code code = jit::program(std::string("#include <") + name +
                                               ">\n__global__ void k(int* x) { *x = " + use + "; }")
                                      .compile(code_type::ptx);
    CHECK(code.log().empty());
    CHECK(code.why_not_cached().empty());
  }
}

TEST_CASE_METHOD(fresh_cache, "the standard headers work together and beside the toolkit's",
                 "[matrix]") {
  const std::string uses(standard_uses);
  for (const jit::program& program :
       {jit::program(toolkit_uses + uses), jit::program(uses + toolkit_uses),
        jit::program(toolkit_uses), jit::program(uses, {.lineinfo = true, .standard = "c++17"})}) {
    CHECK_THAT(program.compile(code_type::ptx).log(), !says("jit/std/") && !says("thrust/"));
    forget_memory();
    CHECK(program.compile(code_type::ptx).from_cache());
  }
}

TEST_CASE_METHOD(on_gpu, "what the standard headers give is right on a GPU", "[gpu]") {
  const jit::program program(toolkit_uses + std::string(standard_uses));
  const jit::object_code code = program.compile(code_type::cubin);
  const device_array<int> lines(2);
  const device_array<float> sum(1);
  ec::check(cudaMemset(lines.data(), 1, 8));
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<1>(), code.kernel("check"), lines.data(),
             4);
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<32>(), code.kernel("beside"), sum.data());
  CHECK(lines.to_host() == std::vector{0, 0});
  CHECK(sum.to_host()[0] == 32);
}

TEST_CASE_METHOD(fresh_cache, "a user's header wins over the standard one of its name") {
  save(path / "own/stdint.h", "#define V 5\n");
  const jit::program_options own{.include_path = {path / "own"}};
  CHECK(value_in(with_value("#include <stdint.h>", own)) == 5);
  CHECK(value_in(with_value("#define NAME <stdint.h>\n#include NAME", own)) == 5);
  // Here NVRTC searches for itself.
  CHECK(value_in(with_value("#define NAME(x) <std##x.h>\n#include NAME(int)", own)) == 5);
  CHECK(value_in(with_value(
            "#define NAME(x) <std##x.h>\n#include NAME(int)\n#define V INT8_MAX")) == 127);
  CHECK(value_in(with_value("#define NAME <cstdint>\n#include NAME\n#define V INT8_MAX", own)) ==
        127);
  CHECK(value_in(jit::program("#include <cmath>\n__device__ int value = V;")
                     .add_header("cmath", "#define V 6")
                     .compile(code_type::ptx)) == 6);

  save(path / "own/cstdint", "#include_next <cstdint>\n#define V (INT8_MAX + 1)\n");
  CHECK(value_in(with_value("#include <cstdint>", own)) == 128);
}

TEST_CASE_METHOD(fresh_cache, "a header for the host is refused as that, and counts as absent") {
  for (const std::string name : {"vector", "iostream", "sstream", "string"}) {
    CHECK_THROWS_WITH(ptx_of("#include <cstdint>\n#include <" + name + '>'),
                      says('<' + name + "> is for the host", "cannot work in device code"));
    CHECK(value_in(with_value("#include <cstdint>\n#if __has_include(<" + name +
                              ">)\n#define V 1\n#else\n#define V 2\n#endif")) == 2);
  }
  CHECK_THROWS_WITH(ptx_of("#include <atomic>"), says("<cuda/std/atomic>"));
}

TEST_CASE_METHOD(fresh_cache,
                 "generic lambdas and unmarked functions compile, unless that is turned off") {
  constexpr auto unmarked = R"(constexpr int twice(int x) { return 2 * x; }
    struct f { __device__ void operator()(auto, int* x) const { *x = [](auto y) { return twice(y); }(*x); } };)";
  const jit::specialization kernel = jit::program(unmarked).specialize("f");
  for (const int threads : {32, 64})
    CHECK(kernel.compile(ec::block_dims(threads), static_cast<int*>(nullptr)).log().empty());
  CHECK_THROWS_WITH(ptx_of(unmarked, {.device_as_default_execution_space = false}),
                    says("host function"));
}

TEST_CASE_METHOD(fresh_cache,
                 "the standard headers bear the habits of C and of the host's library") {
  CHECK_NOTHROW(ptx_of(R"(#if __CUDACC_VER_MINOR__ != 2  // libcu++ 3.2 has a T of its own
    #define T float
    #endif
    #define I 4
    #define A 1
    extern "C" {
    #include <inttypes.h>
    #include <math.h>
    #include <stdbool.h>
    #include <string.h>
    }
    static_assert(sizeof(std::max(1, 2)) == 4);
    #include <algorithm>
    #include <complex>
    #if __CUDACC_VER_MAJOR__ >= 13
    #include <numbers>
    static_assert(std::numbers::pi > 3);
    #endif
    enum class category { FP_NAN };  // as in CUTLASS
    static_assert(sizeof(std::pow(1.F, 2)) == 8 && sizeof(std::pow(1.F, 2.F)) == 4);
    static_assert(sizeof(std::ldexp(1, 2)) == 8 && FP_NAN != FP_NORMAL);
    __global__ void k(uint n) { printf("%" PRIu64, uint64_t(n)); })"));
}

TEST_CASE_METHOD(fresh_cache, "NDEBUG in a source turns its assertions off") {
  const std::string checked = "#include <cassert>\n__global__ void k(int x) { assert(x); }";
  CHECK_THAT(ptx_of(checked), says("__assertfail"));
  CHECK_THAT(ptx_of("#define NDEBUG\n" + checked), !says("__assertfail"));
}

TEST_CASE_METHOD(fresh_cache, "a signature with the host's int64_t suits the source's") {
  const jit::program program(R"(#include <cstdint>
    #include <echelon/local_accessor.hpp>
    __global__ void wide(const std::int64_t*, uint64_t, size_t, echelon::local_accessor<int64_t, 4>) {}
    template <class T> __global__ void deduced(T*) {}
    __global__ void twice(long) {}
    __global__ void twice(int) {})");
  using tile = ec::local_accessor<std::int64_t, 4>;
  CHECK_NOTHROW(
      program.kernel<void(const std::int64_t*, std::uint64_t, std::size_t, tile)>("wide"));
  CHECK_NOTHROW(program.kernel<void(long*)>("deduced"));
  CHECK_NOTHROW(program.kernel<void(long)>("twice"));
  CHECK_THROWS_AS(
      program.kernel<void(const std::uint64_t*, std::uint64_t, std::size_t, tile)>("wide"),
      jit::compile_error);
}
