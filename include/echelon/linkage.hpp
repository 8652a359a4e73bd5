#pragma once

// How echelon's names link in a program of several binaries. Each binary holds its own copy of
// echelon, perhaps of another release, and the loader joins symbols that have one name.

/// The inline namespace of everything whose layout or meaning a release may change. Errors and
/// the types of kernel parameters stay outside it, so that they cross between releases.
#define ECHELON_RELEASE r3

/// The name that `echelon::detail` links by. It is no member of the inline namespace, since clang
/// and GCC name the symbols of one that is reopened from outside differently.
#define ECHELON_DETAIL detail_r3

#ifdef __CUDACC_RTC__
#define ECHELON_PER_BINARY
#else
/// Never joined with another binary's. Each may have its own copy of the CUDA runtime, which alone
/// knows that binary's kernels and its last error. Under GCC, a variable that can be joined also
/// keeps its library from being unloaded.
#define ECHELON_PER_BINARY __attribute__((visibility("hidden")))
#endif

#ifdef __NVCC__
// It warns of that attribute when a template's arguments already keep it within one file.
#pragma nv_diag_suppress 1407
#endif

namespace echelon {
namespace ECHELON_DETAIL {}
namespace detail = ECHELON_DETAIL;  // NOLINT(misc-unused-alias-decls)
}  // namespace echelon
