#pragma once
#pragma clang system_header

// Stands ahead of the toolkit's header in a module's files.
//
// CUDA's C++ overloads, such as cudaMalloc(T**), are static templates. Once a module has used one,
// clang 22 drops that specialisation from its importers' overloads, and a call may then silently go to
// the C function (LLVM issue 130057). So a module gets overloads of its own, which are not static,
// win over an importer's, and leave no symbol that another binary's could replace.

#include <channel_descriptor.h>
#include <cuda_runtime_api.h>
#include <driver_functions.h>
#include <vector_functions.h>

#include <utility>

#define static __attribute__((always_inline, enable_if(true, "")))
#include_next <cuda_runtime.h>
#undef static
