#include <cuda_runtime_api.h>

#include "driver/runtimes.hpp"

[[gnu::used]] CUresult echelon_find_kernel(CUkernel* kernel, const void* symbol) {
  const cudaError_t status = cudaGetKernel(kernel, symbol);
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return static_cast<CUresult>(status);  // the two APIs number their errors alike
}

// The sizes of the name and of the content, a type, and those two.
asm(".pushsection .note.echelon, \"a\", %note\n"
    ".balign 4\n"
    ".long 8, 4, 1\n"
    ".asciz \"" ECHELON_NOTE
    "\"\n"
    ".long echelon_find_kernel - .\n"
    ".popsection");
