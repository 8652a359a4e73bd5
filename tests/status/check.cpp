#include <echelon/check.hpp>

#if defined(CCCL_VERSION) || defined(_GLIBCXX_STRING) || defined(_GLIBCXX_STDEXCEPT)
#error "check.hpp must cost nothing to include"
#endif

#define TEST_INTERNALS
#include "support/files.hpp"
#include "support/test.hpp"

namespace {

cudaError_t out_of_memory(int, int) { return cudaErrorMemoryAllocation; }

}  // namespace

static_assert(std::is_base_of_v<std::runtime_error, ec::error>);
static_assert(std::is_base_of_v<ec::error, ec::launch_error>);

TEST_CASE("check passes success and throws with the caller's file and line") {
  CHECK_NOTHROW(ec::check(cudaSuccess));
  CHECK_NOTHROW(ec::check(CUDA_SUCCESS));
  const std::string place = "check.cpp:" + std::to_string(__LINE__ + 1);
  const auto fail = [] { ec::check(cudaErrorInvalidValue); };
  CHECK_THROWS_WITH(fail(), says(place, "cudaErrorInvalidValue"));
  CHECK_THROWS_WITH(ec::check(CUDA_ERROR_OUT_OF_MEMORY), says("check.cpp:", "out of memory"));
}

TEST_CASE("ECHELON_TRY adds the text of the call, and the error keeps the code") {
  try {
    ECHELON_TRY(out_of_memory(1, 2));
    FAIL("nothing was thrown");
  } catch (const ec::cuda_error& error) {
    CHECK_THAT(error.what(), says("out_of_memory(1, 2) failed"));
    CHECK(error.code() == cudaErrorMemoryAllocation);
  }
}

TEST_CASE("check_no_throw returns whether all is well, and evaluates its call once") {
  int calls = 0;
  const auto call = [&](CUresult status) { return ++calls, status; };
  CHECK(ECHELON_TRY_NO_THROW(call(CUDA_SUCCESS)));
  CHECK(calls == 1);
  CHECK_FALSE(ec::check_no_throw(call(CUDA_ERROR_INVALID_VALUE)));
  CHECK_THAT(stderr_of([] { CHECK_FALSE(ec::check_no_throw(cudaErrorInvalidValue)); }),
             says("check.cpp:", "cudaErrorInvalidValue"));
}
