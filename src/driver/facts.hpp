#pragma once

// What the driver knows about a device and a kernel, as plain values.

#include <cuda.h>

#include <array>
#include <echelon/linkage.hpp>
#include <optional>
#include <string>

namespace echelon::ECHELON_DETAIL {

struct device_facts {
  std::string name;
  int architecture = 0;  // 90 for sm_90
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  int registers_per_block = 0;
  int registers_per_multiprocessor = 0;
  int default_shared_per_block = 0;
  int most_shared_per_block = 0;
  int reserved_shared_per_block = 0;
  int shared_per_multiprocessor = 0;
  bool cooperative = false;
};

struct kernel_facts {
  int most_threads = 0;
  int registers = 0;
  int static_shared = 0;
  int dynamic_shared_allowed = 0;
  int built_for = 0;  // the virtual architecture, which decides what the code can use
  int local_bytes = 0;
  int carveout = -1;                      // as the program set it on the function
  std::array<int, 3> required_cluster{};  // zeros without __cluster_dims__ or __block_size__
  bool may_declare_block = false;         // __block_size__, or a cluster that the program set

  // These two depend on the launch, and are asked for only when it needs them.
  std::optional<int> largest_cluster;
  std::optional<int> resident_blocks;
};

int architecture_of(CUdevice device);
device_facts inspect_device(CUdevice device);

/// Those of the current context. A green context has fewer than its device.
int context_multiprocessors(const device_facts& device);

kernel_facts inspect_kernel(CUfunction function);

}  // namespace echelon::ECHELON_DETAIL
