// Compiled, never run: types that are awkward to examine are still arguments and members.
#include <echelon/echelon.hpp>

#include "argument_types.cuh"

namespace argument_types {

template <class T>
struct takes_and_holds {
  T own;
  template <class H>
  __device__ void operator()(H, const T& given, float scale, float* out) const {
    *out = scale * (own.weights[0] + given.weights[0]);
  }
};

template <class T>
void launch_with(const T& value, float* out) {
  echelon::launch(nullptr, echelon::grid_dims(1) & echelon::block_dims<1>(),
                  takes_and_holds<T>{value}, value, 2.0F, out);
}

template void launch_with(const fixed&, float*);
template void launch_with(const extends_with_pointer<fixed>&, float*);
template void launch_with(const extends_with_pointer<partly_set>&, float*);

}  // namespace argument_types
