#pragma once

// Calls `launch_shape<1>` to `launch_shape<SHAPES>`, each of which has a block of its own.

template <int Shape = SHAPES>
void launch_shapes(cudaStream_t stream, float* x, int n) {
  launch_shape<Shape>(stream, x, n);
  if constexpr (Shape > 1) launch_shapes<Shape - 1>(stream, x, n);
}

template void launch_shapes<>(cudaStream_t, float*, int);
