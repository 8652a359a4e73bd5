// A specialisation's arguments are checked as a functor's are, against the model of a driver.
#include "support/model_graphs.hpp"
// This one imports.
#include "support/jit.hpp"
// This one needs the import.
#include "launch/checks.hpp"

namespace checked {
struct weights {
  int of[4];
};
}  // namespace checked

TEST_CASE_METHOD(fresh_cache, "a specialisation refuses what its functor would, cold and warm") {
  for (int run = 0; run < 2; ++run) {
    forget_memory();
    const model_graphs model;
    const jit::program program(R"(#include "checked.cuh")",
                               {.include_path = {SOURCE_DIR "/tests/launch"}});
    const auto takes_int = program.specialize("checked::takes", jit::type<int>);
    check_int_parameter(takes_int);
    check_unsigned_parameter(program.specialize("checked::deduces_another", jit::type<unsigned>));
    check_restricted(program.specialize("checked::restricted"));
    check_restricted(program.specialize("checked::restricted_beside_table"), checked::weights{});

    jit::arguments list;
    list.push_back(no_output);
    list.push_back(1LL << 32);
    CHECK_THAT(refusal_of(alone, takes_int, list), says("argument 2 is 4294967296"));
    CHECK_THROWS_WITH(takes_int.compile(alone, no_output, 1e-5F), says("floating-point argument"));
  }
}
