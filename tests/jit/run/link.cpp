#include <atomic>
#include <future>
#include <thread>

#include "support/jit.hpp"

namespace {

constexpr auto caller = R"(
extern __device__ float twice(float);
template <class T> __global__ void apply(T* x) { *x = twice(*x); }
__global__ void other() {})";
constexpr auto callee = "__device__ float twice(float x) { return x * 2.5f; }";

jit::object_code part(const char* source, code_type form) {
  return jit::program(source, {.relocatable_device_code = true})
      .compile(form, source == caller ? std::vector<std::string>{"apply<float>"}
                                      : std::vector<std::string>{});
}

}  // namespace

TEST_CASE_METHOD(fresh_cache, "link joins each form of relocatable code") {
  for (const jit::object_code& library :
       {part(callee, code_type::ptx), part(callee, code_type::cubin),
        jit::object_code::from_file(code_type::fatbin, LIBRARY ".fatbin"),
        jit::object_code::from_file(code_type::object, LIBRARY ".o")}) {
    CAPTURE(library.type());
    const jit::object_code linked = jit::link({part(caller, code_type::ptx), library});
    CHECK(linked.type() == code_type::cubin);
    CHECK(linked.lowered_name("apply<float>") == "_Z5applyIfEvPT_");
    CHECK_NOTHROW(linked.kernel("apply<float>"));
  }
}

TEST_CASE_METHOD(fresh_cache, "parts link though both have the same headers' unmarked constants") {
  const std::string shared = R"(#include <echelon/hierarchy.hpp>
    template <class T> constexpr int width = 1;
    template <> inline constexpr int width<float> = 4;
    inline constexpr int table[] = {1, 2};
    const int most = 3;
  )";
  const auto with_headers = [&](const char* source) {
    return jit::program(shared + source, {.relocatable_device_code = true})
        .compile(code_type::cubin);
  };
  CHECK_NOTHROW(jit::link({with_headers(caller), with_headers(callee)}).kernel("other"));
}

TEST_CASE_METHOD(fresh_cache, "link-time optimisation inlines a user's device function") {
  CHECK_THAT(std::string(part(caller, code_type::ptx).bytes()), says("call"));
  const jit::object_code linked =
      jit::link({part(caller, code_type::ltoir), part(callee, code_type::ltoir)}, {.ptx = true});
  const std::string ptx(linked.bytes());
  constexpr auto two_and_a_half = "0f40200000";
  CHECK_THAT(ptx.substr(ptx.find(".entry _Z5apply")), says(two_and_a_half) && !says("call"));
}

TEST_CASE_METHOD(fresh_cache, "a failed link throws with the linker's log") {
  CHECK_THROWS_AS(jit::link({part(caller, code_type::cubin)}), jit::link_error);
  CHECK_THROWS_WITH(jit::link({part(caller, code_type::ptx)}), says("twice"));
  const jit::object_code bad(code_type::ptx, ".version 8.0\n.target sm_90\nnonsense");
  CHECK_THROWS_WITH(jit::link({part(callee, code_type::ptx), bad}), says("input 2", "nonsense"));
  CHECK_THROWS_AS(jit::link({{code_type::ltoir, "nonsense"}}), jit::link_error);
  CHECK_THROWS_WITH(jit::link({}), says("no inputs"));
}

TEST_CASE_METHOD(fresh_cache, "a second definition is named, also after a link with LTO-IR") {
  CHECK_NOTHROW(jit::link({part(caller, code_type::cubin), part(callee, code_type::ltoir)}));
  for (const code_type form : {code_type::ptx, code_type::cubin}) {
    CHECK_THROWS_WITH(
        jit::link({part(caller, form), part(callee, form), part(callee, code_type::ptx)}),
        says("input 2", "input 3", "both define twice(float)"));
    const jit::object_code variable = part("__device__ int count[2] = {1, 2};", form);
    CHECK_THROWS_WITH(jit::link({variable, variable}), says("both define count"));
    const jit::object_code shareable = part(R"(
      static __device__ int own;
      inline __device__ __noinline__ double divide(double x) { printf("%d", ++own); return x / own; }
      template <class T> __global__ void same(T* x) { __shared__ T y; y = divide(*x); __syncthreads(); *x = sin(y); }
      template __global__ void same(double*);)",
                                            form);
    CHECK_NOTHROW(jit::link({shareable, shareable}));
  }
}

TEST_CASE_METHOD(fresh_cache, "inputs that disagree about a symbol are refused, and not cached") {
  constexpr auto user = R"(extern "C" __device__ int op(int); extern __device__ int table[4];
                           __global__ void k(int* x) { *x = op(table[*x]); })";
  const auto defining = [](const std::string& type, const std::string& size, code_type form) {
    return part(("extern \"C\" __device__ " + type + " op(" + type + " x) { return x * 7; }" +
                 "__device__ int table[" + size + "];")
                    .c_str(),
                form);
  };
  using enum jit::code_type;
  for (const auto& [first, second] :
       {std::pair(ptx, ptx), {cubin, cubin}, {ltoir, cubin}, {ptx, ltoir}, {ptx, ptx}}) {
    CAPTURE(first, second);
    const jit::object_code own = part(user, first);
    CHECK_NOTHROW(jit::link({own, defining("int", "4", second)}));
    // This would make nvJitLink crash on the next fault.
    CHECK_NOTHROW(jit::link({part(user, ltoir), defining("int", "4", ltoir)}, {.no_cache = true}));
    CHECK_THROWS_WITH(jit::link({own, defining("double", "4", second)}), says("Prototype", "'op'"));
    // A link that has failed hides no later fault.
    CHECK_THROWS_AS(jit::link({part(user, ptx), part(callee, ptx)}), jit::link_error);
    CHECK_THROWS_AS(jit::link({part(user, ptx), part(callee, ptx)}, {.extra_flags = {"-bogus"}}),
                    jit::link_error);
    CHECK_THROWS_WITH(jit::link({own, defining("int", "2", second)}), says("Size", "table"));
  }
  for (const jit::object_code& second :
       {part(callee, ltoir), jit::object_code::from_file(object, LIBRARY ".o")}) {
    CHECK_THROWS_WITH(jit::link({part(caller, ptx), part(callee, ptx), second}),
                      says("Multiple definition", "twice"));
  }
}

TEST_CASE_METHOD(fresh_cache, "variables_used takes the names that variable does") {
  const jit::object_code ir = part(R"(__device__ int plain, unlisted;
    namespace a::physics { __device__ int dt; __constant__ int steps; }
    __global__ void k(int* x) { *x = plain + unlisted + a::physics::dt + a::physics::steps; })",
                                   code_type::ltoir);
  const std::vector<std::string> names{"&plain", "a::physics::dt", "&a::physics::steps"};
  const jit::object_code linked = jit::link({ir}, {.variables_used = names});
  for (const std::string& name : names) CHECK(linked.variable<int>(name).size_bytes() == 4);
  CHECK_THROWS_WITH(linked.variable<int>("unlisted"), says("variables_used"));
}

TEST_CASE_METHOD(fresh_cache, "the mode follows the inputs, and options must suit it") {
  const std::vector ir{part(caller, code_type::ltoir), part(callee, code_type::ltoir)};
  CHECK(jit::link(ir).bytes() == jit::link(ir, {.link_time_optimization = true}).bytes());
  CHECK_THROWS_WITH(jit::link(ir, {.link_time_optimization = false}),
                    says("LTO-IR", "contradicts"));
  CHECK_THROWS_WITH(jit::link({part(callee, code_type::ptx)}, {.ftz = true}),
                    says("cannot apply ftz"));
  CHECK_THAT(std::string(jit::link(ir, {.ftz = true, .ptx = true}).bytes()), says(".ftz"));
}

TEST_CASE_METHOD(fresh_cache, "kernels_used takes names, and drops no wanted kernel in silence") {
  const std::vector ir{part(caller, code_type::ltoir), part(callee, code_type::ltoir)};
  const jit::object_code linked = jit::link(ir, {.kernels_used = {"apply<float>"}});
  CHECK_NOTHROW(linked.kernel("apply<float>"));
  CHECK_THROWS_WITH(linked.kernel("other"), says("nothing named", "apply<float>"));
  CHECK_THROWS_WITH(jit::link(ir, {.kernels_used = {"aply"}}), says("aply", "no such kernel"));
}

TEST_CASE_METHOD(fresh_cache, "links are cached by their inputs and options") {
  const std::vector inputs{part(caller, code_type::ptx), part(callee, code_type::ptx)};
  CHECK(!jit::link(inputs).from_cache());
  forget_memory();
  CHECK(jit::link(inputs).from_cache());
  CHECK(jit::link(inputs).lowered_name("apply<float>") == "_Z5applyIfEvPT_");
  CHECK(!jit::link(inputs, {.max_register_count = 32}).from_cache());
  CHECK(!jit::link({inputs[0], part("__device__ float twice(float) { return 0; }", code_type::ptx)})
             .from_cache());
}

TEST_CASE_METHOD(fresh_cache, "LTO-IR keeps its arithmetic through a link and through the cache") {
  constexpr auto source =
      "__global__ void k(float* x) { x[0] = x[1] * x[2] + x[3]; x[4] = sqrtf(x[5]) / x[6]; }";
  const auto linked = [&](const jit::program_options& own, jit::linker_options options = {}) {
    options.ptx = true;
    return std::string(
        jit::link({jit::program(source, own).compile(code_type::ltoir)}, options).bytes());
  };
  for (int run = 0; run < 2; ++run, forget_memory()) {
    CHECK_THAT(linked({}), says("fma.rn.f32", "div.rn.f32", "sqrt.rn.f32"));
    CHECK_THAT(linked({.fma = false}), says("mul.rn.f32") && !says("fma.rn"));
    CHECK_THAT(linked({.fma = false}, {.fma = true}), says("fma.rn.f32"));
    CHECK_THAT(linked({.ftz = true}), says("fma.rn.ftz.f32"));
    CHECK_THAT(linked({.prec_div = false, .prec_sqrt = false}),
               !says("div.rn") && !says("sqrt.rn"));
    CHECK_THAT(linked({.use_fast_math = true}), says("sqrt.approx.ftz"));
  }
  const jit::object_code exact = jit::program(source, {.fma = false}).compile(code_type::ltoir);
  CHECK_THAT(std::string(jit::link({part(callee, code_type::ltoir), exact}, {.ptx = true}).bytes()),
             !says("fma.rn"));
}

TEST_CASE_METHOD(fresh_cache, "code that was not to be optimised is not optimised by a link") {
  constexpr auto source =
      "__global__ void k(int* x) { for (int i = 0; i < 9; ++i) x[i] = x[9] * i; }";
  for (const code_type form : {code_type::ltoir, code_type::ptx}) {
    const jit::object_code slow =
        jit::program(source, {.device_code_optimize = false}).compile(form);
    const jit::object_code forgotten(form, slow.bytes());
    CHECK(jit::link({slow}).bytes().size() > jit::link({forgotten}).bytes().size());
    CHECK(jit::link({slow}, {.optimization_level = 3}).bytes().size() ==
          jit::link({forgotten}, {.optimization_level = 3}).bytes().size());
  }
}

TEST_CASE_METHOD(fresh_cache, "targets of one family link, or are refused with the cause") {
  jit::set_default_options({});
  const auto made = [](const char* arch, const std::string& body, code_type form) {
    return jit::program("__global__ void " + body, {.arch = arch, .relocatable_device_code = true})
        .compile(form);
  };
  const std::string fence = R"(k() { asm volatile("tcgen05.fence::before_thread_sync;"); })";
  if (common::gpu_generation() == 0) {
    CHECK_NOTHROW(jit::link({made("sm_100a", fence, code_type::ptx),
                             made("sm_100f", "other() {}", code_type::ptx)})
                      .kernel("k"));
  }
  CHECK_THROWS_WITH(jit::link({made("sm_80", "k() {}", code_type::cubin)}, {.arch = "sm_90"}),
                    says("A cubin for sm_80 cannot be linked for sm_90"));
  const jit::object_code family = made("sm_100f", fence, code_type::ltoir);
  CHECK_NOTHROW(jit::link({family}, {.arch = "sm_100a"}).kernel("k"));
  CHECK_THROWS_WITH(jit::link({family}, {.arch = "sm_100"}),
                    says("features of a family", "sm_100a"));
}

TEST_CASE_METHOD(fresh_cache, "a refused cubin stops no link on another thread") {
  jit::set_cache_options({.enabled = false});
  const jit::object_code plain = part(caller, code_type::cubin);
  const jit::object_code text = part(callee, code_type::ptx);
  const jit::object_code older =
      jit::program("__global__ void k() {}", {.arch = "sm_100", .relocatable_device_code = true})
          .compile(code_type::cubin);
  for (int round = 0; round < 2; ++round) {
    std::atomic<bool> done = false;
    auto other = std::async(std::launch::async, [&] {
      while (!done) std::ignore = jit::link({text});
      return jit::link({plain, text}).lowered_name("apply<float>");
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    try {
      std::ignore = jit::link({older}, {.arch = "sm_103"});
    } catch (const jit::link_error& failure) {  // from nvJitLink 13.0
      CHECK_THAT(failure.what(), says("A cubin for sm_100 cannot be linked for sm_103"));
    }
    done = true;
    CHECK(other.get() == "_Z5applyIfEvPT_");
  }
}

TEST_CASE_METHOD(fresh_cache, "a fatbin of LTO-IR links, and what is not relocatable is refused") {
  const auto input = [](code_type form, const char* ending) {
    return jit::object_code::from_file(form, std::string(LIBRARY) + ending);
  };
  const jit::object_code user = part(caller, code_type::ptx);
  CHECK_NOTHROW(jit::link({user, input(code_type::fatbin, ".lto.fatbin")}).kernel("apply<float>"));
  for (const jit::object_code& finished :
       {jit::program("__global__ void k() {}").compile(code_type::cubin),
        input(code_type::fatbin, ".whole.fatbin"), input(code_type::object, ".whole.o")}) {
    CHECK_THROWS_WITH(jit::link({part(callee, code_type::ptx), finished}),
                      says("input 2", "not relocatable"));
  }
  CHECK_THROWS_WITH(jit::link({input(code_type::fatbin, ".packed.fatbin")}),
                    says("not relocatable"));
}

TEST_CASE("PTX is read past comments, strings and prototypes") {
  const jit::object_code code(code_type::ptx, R"(/* .version 1.0
    .entry commented() {} */ .version/**/8.0
    .target sm_90, debug
    .file 1 "/a/*.cu"
    .extern .entry elsewhere();
    .visible .entry _Z1kPPv(.param .u64 p);  // .entry also_commented() {}
    .visible .entry _Z1kPPv(.param .u64 p) .maxntid 1 { ret; })");
  CHECK(code.lowered_name("k") == "_Z1kPPv");
  CHECK_THROWS_WITH(code.kernel("elsewhere"),
                    says("Its kernels are: k(void**)") && !says("commented"));
}

TEST_CASE_METHOD(fresh_cache, "a user's bytes must be a whole one of their type") {
  const std::string cubin(jit::program("__global__ void k() {}").compile(code_type::cubin).bytes());
  CHECK(jit::object_code(code_type::cubin, cubin).lowered_name("k") == "_Z1kv");
  CHECK_THROWS_WITH(jit::object_code(code_type::cubin, cubin.substr(0, cubin.size() / 2)),
                    says("cut short"));
  CHECK_THROWS_WITH(jit::object_code(code_type::ptx, cubin), says("no PTX"));
  CHECK_THROWS_WITH(jit::object_code(code_type::fatbin, cubin), says("another kind"));
  CHECK_THROWS_WITH(jit::object_code(code_type::cubin, ""), says("there are none"));
  CHECK_THROWS_WITH(part(caller, code_type::ltoir).kernel("apply<float>"), says("link first"));
}
