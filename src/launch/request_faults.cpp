#include <array>

#include "launch/diagnosis.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION, which headers before CUDA 12.8 lack.
constexpr int preferred_cluster_attribute = 11;

// Some warm launches pass through these checks, so the wording is kept out of line.
[[gnu::cold, gnu::noinline]] std::string out_of_range(quantity limits, u64 value,
                                                      const char* way_out) {
  return concat(limits.name, " is ", value, ", but must be from ", limits.least, " to ",
                limits.most, ". ", way_out);
}

[[gnu::cold, gnu::noinline]] std::string too_many_threads(coordinates<u64> block) {
  return concat("a block of ", by(block), " has ", elements(block), " threads, but the limit is ",
                max_block_threads, ". Use a smaller block and more of them");
}

template <int Height>
fault find_axis_fault(coordinates<u64> extents, const char* way_out) {
  const std::array<u64, 3> values{extents.x, extents.y, extents.z};
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const quantity limits = axis_limits(Height, axis);
    const u64 value = values[static_cast<size_t>(axis)];
    if (value < limits.least || value > limits.most) return out_of_range(limits, value, way_out);
  }
  return {};
}

fault find_attribute_fault(const launch_options& options) {
  const attribute_list& raw = options.attributes;
  for (size_t at = 0; at < raw.size(); ++at) {
    const CUlaunchAttributeID id = raw[at].id;
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
      return concat("attributes[", at,
                    "] sets the cluster's size, which the hierarchy would not know. Use "
                    "cluster_dims");
    }
    if (id == preferred_cluster_attribute) {
      return concat("attributes[", at,
                    "] lets the device choose the cluster's size, which the hierarchy would not "
                    "know. Use cluster_dims alone");
    }
    if (id == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE &&
        raw[at].value.deviceUpdatableKernelNode.deviceUpdatable != 0)
      return concat("attributes[", at,
                    "] asks for a handle, which a launch cannot give back. Set it on the node");
    if (const char* option = option_setting(id, options)) {
      return concat("attributes[", at, "] and the option ", option,
                    " set the same attribute. Keep one of them");
    }
    for (size_t earlier = 0; earlier < at; ++earlier) {
      if (id != CU_LAUNCH_ATTRIBUTE_IGNORE && raw[earlier].id == id) {
        return concat("attributes[", earlier, "] and attributes[", at,
                      "] set the same attribute. Keep one of them");
      }
    }
  }
  return {};
}

}  // namespace

fault find_request_fault(const launch_request& request) {
  const launch_shape& shape = request.shape;
  if (fault found = find_axis_fault<block_height>(shape.block, "Choose a block in that range")) {
    return found;
  }
  if (elements(shape.block) > max_block_threads) return too_many_threads(shape.block);
  if (fault found =
          find_axis_fault<cluster_height>(shape.cluster, "Choose a cluster in that range")) {
    return found;
  }
  if (fault found = find_axis_fault<grid_height>(shape.grid,
                                                 "It is counted in blocks: put the long side on x, "
                                                 "or let fewer blocks loop with stride")) {
    return found;
  }

  const launch_options& options = *request.options;
  if (const int percent = options.shared_carveout.value_or(0); percent < 0 || percent > 100) {
    return concat("shared_carveout is ", percent,
                  ", but must be a percentage from 0 to 100. Leave it unset for the default");
  }
  if (options.attributes.empty()) return {};
  return find_attribute_fault(options);
}

}  // namespace echelon::ECHELON_DETAIL
