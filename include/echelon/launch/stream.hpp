#pragma once

#include <cuda.h>

#include <echelon/hierarchy/compiler.hpp>

namespace echelon::ECHELON_DETAIL {

/// A `cudaStream_t` or a `cuda::stream_ref`, with the null stream replaced by the one it means.
/// That depends on how the caller's file is built, so it is part of the type: files that disagree
/// get different instantiations, which the linker cannot merge.
template <bool PerThread>
struct basic_stream {
  CUstream handle;

  // Device code gets as far as `launch`, whose error says what to write.
  ECHELON_HOST_DEVICE basic_stream(CUstream stream) : handle(stream) {
    if (handle == nullptr) handle = PerThread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  }

  template <class Ref>
    requires requires(const Ref& ref) { static_cast<CUstream>(ref.get()); }
  basic_stream(const Ref& ref) : basic_stream(static_cast<CUstream>(ref.get())) {}
};

}  // namespace echelon::ECHELON_DETAIL

namespace echelon {

/// A parameter that takes a `cudaStream_t` or a `cuda::stream_ref`. Null is the stream that
/// `<<<>>>` would use in the caller's file.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
using any_stream = detail::basic_stream<true>;
#else
using any_stream = detail::basic_stream<false>;
#endif

}  // namespace echelon
