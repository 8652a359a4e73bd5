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
        jit::object_code::from_file(code_type::fatbin, LIBRARY_FATBIN),
        jit::object_code::from_file(code_type::object, LIBRARY_OBJECT)}) {
    CAPTURE(library.type());
    const jit::object_code linked = jit::link({part(caller, code_type::ptx), library});
    CHECK(linked.type() == code_type::cubin);
    CHECK(linked.lowered_name("apply<float>") == "_Z5applyIfEvPT_");
    CHECK_NOTHROW(linked.kernel("apply<float>"));
  }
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
