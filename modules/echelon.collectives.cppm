module;

// Clang's automatic CUDA include would land before `module;`, so the build turns it off.
#include <__clang_cuda_runtime_wrapper.h>

#include <echelon/collectives.hpp>

export module echelon.collectives;

export import echelon;

// Keeps `<<<>>>` working in importers; see echelon.cppm.
using ::__cudaPushCallConfiguration;

export namespace echelon {

using echelon::all;
using echelon::any;
using echelon::broadcast;
using echelon::exclusive_scan;
using echelon::inclusive_scan;
using echelon::maximum;
using echelon::minimum;
using echelon::plus;
using echelon::reduce;

}  // namespace echelon
