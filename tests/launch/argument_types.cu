// Compiled, never run: types that are awkward to examine are still arguments and callables.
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

union either {
  int whole;
  float real;
  template <class H>
  __device__ void operator()(H, const table& from, const float* at, float* out) const {
    *out = real * from.weights[0] + *at;
  }
};

class has_private_overload final {
 public:
  template <class H>
  __device__ void operator()(H, const table& from, float* out) const {
    *out = (*this)(from.weights[0]);
  }

 private:
  __device__ float operator()(float weight) const { return 2 * weight; }
};

constexpr auto one = echelon::grid_dims(1) & echelon::block_dims<1>();

template <class T>
void launch_with(const T& value, float* out) {
  echelon::launch(nullptr, one, takes_and_holds<T>{value}, value, 2.0F, out);
}

void launch_callables(const table& from, float* out) {
  echelon::launch(nullptr, one, either{}, from, out, out);
  echelon::launch(nullptr, one, has_private_overload{}, from, out);
}

template void launch_with(const small_table&, float*);
template void launch_with(const fixed&, float*);
template void launch_with(const extends_with_pointer<fixed>&, float*);
template void launch_with(const extends_with_pointer<partly_set>&, float*);

}  // namespace argument_types
