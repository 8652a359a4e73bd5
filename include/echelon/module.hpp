#pragma once

// The first include of a CUDA module, straight after `module;`. Clang's automatic CUDA include
// would land before that line, so the build turns it off for a module's files.

#if defined(__clang__) && defined(__CUDA__)
#include <__clang_cuda_runtime_wrapper.h>
#endif
