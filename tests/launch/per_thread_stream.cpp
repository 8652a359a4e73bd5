// Includes echelon, in a program whose other files import it where they can.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <echelon/echelon.hpp>

#include "launch/other_builds.hpp"

void launch_on_null_stream(int* value) {
  echelon::launch(nullptr, echelon::grid_dims<1>() & echelon::block_dims<1>(), old_double_and_add(),
                  value, 1);
}
