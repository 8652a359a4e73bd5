#pragma once

// The last include of a test file, since includes go before imports. A file that defines
// TEST_INTERNALS first includes echelon instead, as it must to reach `detail`.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <climits>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <string>
#include <type_traits>
#include <vector>

#include "common.hpp"

/// Matches a message that holds each of the parts.
class says : public Catch::Matchers::MatcherBase<std::string> {
 public:
  template <class... Parts>
  explicit says(const Parts&... parts) : parts_{std::string(parts)...} {}

  bool match(const std::string& message) const override {
    return std::ranges::all_of(
        parts_, [&](const std::string& part) { return message.find(part) != std::string::npos; });
  }

 private:
  std::string describe() const override {
    std::string text = "says";
    for (const std::string& part : parts_) text += " \"" + part + '"';
    return text;
  }

  std::vector<std::string> parts_;
};

/// Skips the test unless there is a GPU of at least this major compute capability.
inline void need_gpu(int generation = 1) {
  if (common::gpu_generation() >= generation) return;
  if (common::gpu_required()) FAIL("ECHELON_REQUIRE_GPU is 1, but there is no GPU for this test");
  SKIP("there is no GPU for this test");
}

#if defined(TEST_COLLECTIVES) && !defined(ECHELON_IMPORT)
#include <echelon/grid_value.hpp>
#endif

#if defined(ECHELON_IMPORT) && !defined(TEST_INTERNALS) && defined(TEST_JIT)
import echelon.jit;
#elif defined(ECHELON_IMPORT) && !defined(TEST_INTERNALS)
import echelon;
#elif defined(TEST_JIT)
#include <echelon/jit.hpp>
#else
#include <echelon/echelon.hpp>
#endif

#if defined(TEST_COLLECTIVES) && defined(ECHELON_IMPORT)
import echelon.collectives;
#endif

namespace ec = echelon;
using common::device_array;
