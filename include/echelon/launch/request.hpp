#pragma once

// Where the templates end: a launch as plain values, and the compiled functions that take one.

#include <echelon/hierarchy/launch_dimensions.hpp>
#include <echelon/launch/options.hpp>

namespace echelon::ECHELON_DETAIL {

struct launch_shape {
  coordinates<u64> grid;  // in blocks
  coordinates<u64> cluster;
  coordinates<u64> block;
  bool clustered;

  /// A cluster extent of 0 makes `grid` 0 too, but that is a mistake, not an empty grid.
  [[nodiscard]] constexpr bool empty() const {
    return (grid.x == 0 && cluster.x != 0) || (grid.y == 0 && cluster.y != 0) ||
           (grid.z == 0 && cluster.z != 0);
  }
};

template <class Grid, class... Lower>
ECHELON_STEP constexpr launch_shape shape_of(
    [[maybe_unused]] const shape<thread_level, Grid, Lower...>& h) {
#ifdef __CUDA_ARCH__
  return {};  // A device pass reads host code only to find its kernels.
#else
  using threads = static_extents<shape<thread_level, Grid, Lower...>, thread_height, block_height>;
  if constexpr (sizeof...(Lower) == 1 && threads::most != dynamic) {
    return {detail::level_extents<u64, Grid>(&h),
            {1, 1, 1},
            {threads::x, threads::y, threads::z},
            false};
  } else {
    constexpr bool clustered = ((height<typename Lower::level_type> == cluster_height) || ...);
    launch_shape result{detail::extents_between<u64, block_height, grid_height>(&h),
                        {1, 1, 1},
                        detail::extents_between<u64, thread_height, block_height>(&h),
                        clustered};
    if constexpr (clustered)
      result.cluster = detail::extents_between<u64, block_height, cluster_height>(&h);
    return result;
  }
#endif
}

/// An argument that its integer parameter cannot hold, or an address that is not aligned.
struct misfit {
  u32 position;  // from 1
  bool negative;
  bool is_address;
  u64 bits;
  u64 most;  // or the alignment
};

struct launch_request {
  CUstream stream;
  launch_shape shape;
  const launch_options* options;
  u64 shared_bytes;  // all that is dynamic: the option's, the accessors' and the storage's
  bool has_attributes = true;  // if false, the options need none, and a launch need not read them
  u32 fallen_back = 0;    // a bit for each kernel of a chain of fallbacks whose code was not ready
  u64 storage_bytes = 0;  // for the callable's `shared_storage`
  const char* roles = nullptr;  // a `role` for each of the kernel's last parameters
  misfit unfit{};
};

struct argument_size {
  u32 bytes;
  bool is_empty;  // so its bytes are arbitrary
  bool is_linked = false;
};

/// What is known of one kernel on each device.
class kernel_state;

/// A launch that has `linked` arguments. With an empty grid it has no kernel, and only one of them.
struct linked_call {
  kernel_state* kernel;
  const launch_request* request;
  void** arguments;
  const argument_size* sizes;
  /// An empty launch first asks of each whether it is refused, and changes nothing until none is.
  bool only_asks = false;
};

/// The state of the `__global__` function at `symbol`. `callable` is the `signature_naming` of the
/// callable that it runs, or null.
ECHELON_PER_BINARY kernel_state& compiled_kernel(const void* symbol, const char* callable);

/// A text that holds the name of `T`, made without RTTI.
template <class T>
const char* signature_naming() {
  return __PRETTY_FUNCTION__;
}

/// Throws for a misfit, or for what a role forbids. With null, no value matters.
void check_arguments(kernel_state& kernel, const launch_request& request, void** arguments);
void link_on_stream(CUstream stream, const linked_call& call);
void submit(kernel_state& kernel, const launch_request& request, void** arguments);
/// For a launch whose grid is empty.
[[gnu::cold]] void skip_launch();
void prepare_request(kernel_state& kernel, const launch_request& request);

}  // namespace echelon::ECHELON_DETAIL
