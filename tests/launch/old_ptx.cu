#include "launch/other_builds.hpp"

namespace {

__global__ void double_and_add(int* value, int amount) {
  const int before = *static_cast<volatile int*>(value);
  __nanosleep(20'000);
  *value = 2 * before + amount;
}

}  // namespace

void (*old_double_and_add())(int*, int) { return double_and_add; }
