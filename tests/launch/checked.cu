// Arguments that would give a wrong result are refused, against the model of a driver.
#include <cuda_fp16.h>

#ifdef __clang__
#pragma clang diagnostic ignored "-Wconversion"  // these launches narrow on purpose
#endif

#include "launch/checked.cuh"
#include "support/model_graphs.hpp"
// This one imports.
#include "support/test.hpp"
// This one needs the import.
#include "launch/checks.hpp"

namespace {

using namespace checked;

__global__ void function(long long* out, int n) { *out = n; }
__global__ void after_hierarchy(std::remove_const_t<decltype(alone)>, long long* out, int n) {
  *out = n;
}

struct names_its_hierarchy {
  __device__ void operator()(std::remove_const_t<decltype(alone)>, long long* out, int n) const {
    *out = n;
  }
};

struct host_size {
  operator std::size_t() const { return 1UL << 33; }
};

enum wide : std::int64_t { too_wide = 1LL << 40 };

}  // namespace

TEST_CASE("a number that its parameter cannot hold is refused, by every kind of kernel") {
  const model_graphs model;
  check_int_parameter(&function);
  check_int_parameter(&after_hierarchy);
  check_int_parameter(takes<int>{});
  check_int_parameter(deduces_another<int>{});
  check_int_parameter(is_final<int>{});
  check_int_parameter(changes_itself<int>{});
  check_int_parameter(names_its_hierarchy{});
  check_unsigned_parameter(takes<unsigned>{});
  check_unsigned_parameter(deduces_another<std::size_t>{});
  CHECK_THAT(refusal_of(alone, deduces_another<short>{}, no_output, -32'769), says("-32769"));
  CHECK_THAT(refusal_of(alone, takes<int>{}, no_output, too_wide), says("1099511627776"));
  CHECK_THAT(refusal_of(alone, takes<short>{}, no_output, std::integral_constant<int, 70'000>{}),
             says("70000"));
  CHECK_THAT(refusal_of(alone, &function, no_output, host_size{}), says("8589934592"));
  CHECK_THAT(refusal_of(alone, takes<long>{}, no_output, SIZE_MAX), says("18446744073709551615"));
}

TEST_CASE("a number that an overload takes as it is, or that is a flag, is not refused") {
  const model_graphs model;
  CHECK(refusal_of(alone, has_wide_overload{}, no_output, 1LL << 40).empty());
  CHECK(refusal_of(alone, has_wide_overload{}, no_output, 0.5).empty());
  CHECK_THAT(refusal_of(alone, has_wide_overload{}, no_output, UINT_MAX), says("4294967295"));
  CHECK(refusal_of(alone, takes<__half>{}, no_output, 0.5F).empty());
  CHECK(refusal_of(alone, is_final<__half>{}, no_output, 1L << 40).empty());
  CHECK(refusal_of(alone, takes<bool>{}, no_output, 256).empty());
  CHECK(refusal_of(alone, deduces_another<float>{}, no_output, 0.1).empty());
}

TEST_CASE("restrict_pointers refuses a pointer that comes twice, and an early start") {
  const model_graphs model;
  check_restricted(restricted{});
  check_restricted(restricted_and_deduced{});
  check_restricted(restricted_beside_table{}, weights{});
}
