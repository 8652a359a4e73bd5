// What a cubin holds beside its kernels.
#include "jit/source/ptx.hpp"
#include "jit/source/ptx_constants.hpp"
#define TEST_INTERNALS
#include "support/jit.hpp"

namespace {

using namespace ec::detail;

constexpr auto with_libraries = R"(
  #include <echelon/tiles.hpp>
  #include <cooperative_groups.h>
  #include <cub/warp/warp_reduce.cuh>
  #include <cuda/std/limits>
  __device__ int unused = 3;
  namespace cuda { __constant__ int own[2]; }
  __device__ __noinline__ float apart(const void* address, float x) { return x * (size_t)address + 1; }
  extern "C" __global__ void k(float* x) {
    asm volatile("// 100% $1 {|} \\ \"text\" )echelon\"");
    x[1] = apart(&cuda::std::numeric_limits<bool>::digits, *x);
    printf("%d\n", threadIdx.x);
  })";

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

}  // namespace

TEST_CASE_METHOD(fresh_cache, "a cubin has the user's variables, and no unused constant") {
  const jit::object_code code = jit::program(with_libraries).compile(code_type::cubin);
  CHECK(code.variable<int>("unused").size_bytes() == 4);
  CHECK(code.variable<int[]>("cuda::own").size_bytes() == 8);
  CHECK(has(code.bytes(), "6digitsE"));
  for (const char* other : {"8digits10E", "_ZN3cub", "_ZN7echelon", "cooperative_groups"}) {
    INFO(other);
    CHECK(has(ptx_of(with_libraries), other));
    CHECK(!has(code.bytes(), other));
  }
}

TEST_CASE_METHOD(fresh_cache, "a kernel has the machine code that it has with no library") {
  const std::string kernel = R"(
    __device__ __noinline__ float apart(float x, float y) { return x * y + sinf(x) / y; }
    extern "C" __global__ void k(float* x) { x[threadIdx.x] = apart(x[0], x[1]) * x[2] + x[3]; })";
  for (const char* flags : {"", "--fmad=false -Xptxas=-O1", "-arch=sm_90a --use_fast_math",
                            "-arch=sm_80 --maxrregcount=24", "-arch=sm_120"}) {
    INFO(flags);
    const auto cubin = [&](const std::string& first) {
      const jit::program program(first + kernel, jit::program_options::parse(flags));
      return std::string(program.compile(code_type::cubin).bytes());
    };
    CHECK((cubin("#include <cuda/std/limits>\n") == cubin("")));
  }
}

TEST_CASE_METHOD(fresh_cache, "the assembler's log and its errors follow the compiler's") {
  const std::string start = "#include <cuda/std/limits>\n__global__ void k(int* x) { int spare; ";
  const jit::program verbose(start + "*x = 1; }", {.ptxas_options = {"-v"}});
  CHECK_THAT(std::string(verbose.compile(code_type::cubin).log()), says("\"spare\"", "registers"));
  CHECK_THROWS_WITH(jit::program(start + "asm(\"nonsense;\"); }").compile(code_type::cubin),
                    says("cannot compile", "nonsense"));
}

TEST_CASE("a library's variable is known by its outermost namespaces") {
  for (const char* symbol :
       {"_ZN4cuda3std3__414dynamic_extentE", "_ZN4cuda3__419is_floating_point_vIfEE",
        "_ZN14_INTERNAL_0_p_7echelon5blockE", "_ZN2nv6target6detail4sm_9E"})
    CHECK(is_library_variable(symbol));
  for (const char* symbol : {"count", "_ZN4cuda5countE", "_ZN2nv5countE", "_ZN5cubic1xE",
                             "_ZN14_INTERNAL_0_p_5countIN7echelon11block_levelEEE"})
    CHECK(!is_library_variable(symbol));
}

TEST_CASE("a constant stays if an initialiser or a lowered name has it") {
  const std::string kept = without_unused_constants(R"(.version 9.0 .target sm_90 .address_size 64
    .global .align 4 .u32 _ZN3cub1aE = 1; // _ZN3cub1aE
    .global .align 4 .b8 _ZN3cub1bE[2] = {1, 2};
    .global .align 4 .u32 _ZN3cub1cE;
    .global .align 4 .u32 _ZN3cub1dE;
    .global .align 8 .u64 mine = generic(_ZN3cub1cE);)",
                                                    {{"&cub::d", "_ZN3cub1dE"}});
  const std::vector<std::string> gone{".address_size", ".u32 _ZN3cub1aE", "_ZN3cub1bE", "{1, 2}"};
  for (const std::string& part : gone) CHECK(!has(kept, part));
  CHECK_THAT(kept, says(".u32 _ZN3cub1cE;", ".u32 _ZN3cub1dE;", "mine = generic(_ZN3cub1cE);"));
}

// CCCL's lists are unrolled up to four types, and take steps beyond that.
TEST_CASE_METHOD(fresh_cache, "the user's own CCCL works with long lists of types") {
  constexpr auto source = R"(
    #include <cuda/std/tuple>
    #include <cuda/std/variant>
    template <int N> struct part { char bytes[N]; };
    template <template <class...> class List, int... N>
    List<part<N + 1>...> of(cuda::std::integer_sequence<int, N...>);
    using places = cuda::std::make_integer_sequence<int, 21>;
    using tuple = decltype(of<cuda::std::tuple>(places{}));
    using variant = decltype(of<cuda::std::variant>(places{}));
    static_assert(sizeof(cuda::std::tuple_element_t<17, tuple>) == 18);
    static_assert(sizeof(cuda::std::variant_alternative_t<20, variant>) == 21);
    static_assert(variant(part<9>{}).index() == 8);
    #define OF_CCCL(name) _CCCL_##name
    __device__ int value = OF_CCCL(META_UNROLL_LIMIT);)";
  CHECK(value_in(jit::program(source).compile(code_type::ptx)) == 4);
  const jit::object_code own =
      jit::program(source, {.define_macro = {"_CCCL_META_UNROLL_LIMIT=6"}}).compile(code_type::ptx);
  CHECK(value_in(own) == 6);
  CHECK(own.log().empty());
}
