// A device-wide algorithm of CUB, from a module with no object file.
#include "common.hpp"

import cub_reduce;

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const common::device_array<int> in(std::vector{1, 2, 3});
  const common::device_array<int> out(1);
  std::size_t bytes = 0;
  echelon::check(cub::DeviceReduce::Sum(nullptr, bytes, in.data(), out.data(), 3));
  const common::device_array<char> room(bytes);
  echelon::check(cub::DeviceReduce::Sum(room.data(), bytes, in.data(), out.data(), 3));
  return common::verdict("CUB from a module", out.to_host()[0] == 6);
} catch (const std::exception& error) {
  return common::failure(error);
}
