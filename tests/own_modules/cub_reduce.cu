// NOLINTBEGIN(misc-unused-using-decls): it takes an exported one for unused
// Only re-exports a header, which has instantiated the kernel that CUB asks for the architecture.
module;

#include <echelon/module.hpp>

#include <cub/device/device_reduce.cuh>

export module cub_reduce;

export import echelon;

export namespace cub {
using cub::DeviceReduce;
}
// NOLINTEND(misc-unused-using-decls)
