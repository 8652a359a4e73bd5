#pragma once

// The only include of CCCL's `extents` and `mdspan`.

#include <cuda/std/type_traits>

// nvcc and NVRTC 12.9 crash on the [[no_unique_address]] members of CCCL 2's extents (CCCL issue
// 7111). This macro selects the form without them, which CCCL itself picks under clang.
#if CCCL_MAJOR_VERSION < 3 && !defined(_CCCL_HAS_NO_ATTRIBUTE_NO_UNIQUE_ADDRESS)
#ifndef _LIBCUDACXX___MDSPAN_EXTENTS_HPP
#define _CCCL_HAS_NO_ATTRIBUTE_NO_UNIQUE_ADDRESS
#elif __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 9
#error "echelon: with CUDA 12.9, include echelon before CCCL, or link the target echelon::echelon"
#endif
#endif

// The rest of <cuda/std/mdspan> is submdspan, which would make a small file a fifth slower to
// compile.
#if __has_include(<cuda/std/__mdspan/empty_base.h>)
#include <cuda/std/__mdspan/mdspan.h>
#else
#include <cuda/std/mdspan>
#endif
