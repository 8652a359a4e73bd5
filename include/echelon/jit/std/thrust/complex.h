#ifndef ECHELON_STD_THRUST_COMPLEX
#define ECHELON_STD_THRUST_COMPLEX
#include <thrust/detail/config.h>

#include <echelon/jit/std/complex>
#include <echelon/jit/std/sstream>

// Thrust's header has functions for the host, which NVRTC refuses. These declarations and the macro
// make them the device's.
THRUST_NAMESPACE_BEGIN
template <class _Tp>
struct complex;
template <class _Tp, class _Char, class _Traits>
__device__ ::std::basic_ostream<_Char, _Traits>& operator<<(::std::basic_ostream<_Char, _Traits>&,
                                                          const complex<_Tp>&);
template <class _Tp, class _Char, class _Traits>
__device__ ::std::basic_istream<_Char, _Traits>& operator>>(::std::basic_istream<_Char, _Traits>&,
                                                          complex<_Tp>&);
THRUST_NAMESPACE_END

#pragma nv_diagnostic push
#pragma nv_diag_suppress 20037  // that they are redeclared for the host
#undef _CCCL_HOST
#define _CCCL_HOST __device__
#include <thrust/./complex.h>
#undef _CCCL_HOST
#define _CCCL_HOST __host__
#pragma nv_diagnostic pop
#endif
