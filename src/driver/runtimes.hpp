#pragma once

// Each binary of a program may hold its own copy of the CUDA runtime, which alone knows that
// binary's kernels. So each one that links echelon offers a way to ask its copy.

#include <cuda.h>

#include <echelon/linkage.hpp>
#include <string_view>

/// `cudaGetKernel` of this binary's runtime, which is left with no error.
extern "C" ECHELON_PER_BINARY CUresult echelon_find_kernel(CUkernel* kernel, const void* symbol);

/// The name of an ELF note that holds the distance from there to that function, in 32 bits. Unlike
/// a symbol, it survives version scripts and stripping. Other releases read it, so it cannot
/// change.
#define ECHELON_NOTE "echelon"

namespace echelon::ECHELON_DETAIL {

using kernel_finder = CUresult (*)(CUkernel* kernel, const void* symbol);

/// The contents of an ELF note in the binary that holds `address`. Empty if it has none.
std::string_view note_of(const void* address, std::string_view owner, unsigned type);

/// The `echelon_find_kernel` of the binary that holds `address`, or null if it has none.
kernel_finder finder_of(const void* address);

/// Whether `address` is in the binary that calls this.
ECHELON_PER_BINARY bool in_this_binary(const void* address);

/// Rises whenever the program unloads a binary.
unsigned long long unload_count();

}  // namespace echelon::ECHELON_DETAIL
