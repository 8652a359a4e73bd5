// The compile-time rules of a kernel_template. See rules.cu.
#ifdef ECHELON_IMPORT
import echelon.jit;
#else
#include <echelon/jit.hpp>
#endif

namespace ec = echelon;

struct any_length {
  __device__ void operator()(auto, float*, int) const {}
};

__global__ void by_function(float*, int);

void serve(const ec::jit::kernel_template<>& plain, float* x, int n) {
  const auto h = ec::grid_dims(1) & ec::block_dims<32>();
#if defined(BREAK_fallback_functor)  // takes the hierarchy, then the launch's arguments
  ec::launch(nullptr, h, plain.with_fallback(any_length{})(n), x);
#elif defined(BREAK_fallback_function)  // give one argument for each parameter of the kernel
  ec::launch(nullptr, h, plain.with_fallback(by_function)(n), x);
#elif defined(BREAK_fallback_fraction)  // floating-point argument goes to an integer
  ec::launch(nullptr, h, plain.with_fallback(by_function)(n), x, 0.5F);
#elif defined(BREAK_template_argument)  // a template argument is jit::type<T>, an integer
  ec::launch(nullptr, h, plain(0.5F), x, n);
#else
  ec::launch(nullptr, h, plain.with_fallback(any_length{})(n), x, n);
  ec::launch(nullptr, h, plain.with_fallback(by_function)(n), x, n);
  ec::launch(nullptr, h, plain(n), x, n);
#endif
}
