// A candidate that faults is named. The context is then lost, so this is a program of its own.
#include <string>

#include "common.hpp"

#ifdef ECHELON_IMPORT
import echelon.jit;
#else
#include <echelon/jit.hpp>
#endif

namespace ec = echelon;

__global__ void store(int* x, long long at) { x[at] = 1; }

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  int* x = nullptr;
  ec::check(cudaMalloc(&x, sizeof(int)));
  const auto run = [&](int candidate) {
    ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<1>(), store, x,
               candidate == 777 ? 1LL << 40 : 0);
  };
  (void)ec::jit::tune(nullptr, "fault", {1, 777, 3}, run, {.remember = false});
  return common::verdict("tune_fault", false);
} catch (const std::exception& failure) {
  const std::string_view message = failure.what();
  std::puts(failure.what());
  return common::verdict("tune_fault", message.find("candidate 777 faulted") != message.npos);
}
