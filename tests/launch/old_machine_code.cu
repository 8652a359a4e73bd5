#include "launch/other_builds.hpp"

namespace {

__global__ void nothing() {}

}  // namespace

void (*only_for_turing())() { return nothing; }
