#pragma once

#include <echelon/launch/request.hpp>

namespace echelon::ECHELON_DETAIL {

/// The driver's structure for a request that has no fault, with the attributes it points to.
class driver_launch {
 public:
  /// Code built below sm_90 cannot wait for a dependency, so it must not start early: without
  /// `can_overlap`, `programmatic_dependency` gives an ordinary launch.
  driver_launch(const launch_request& request, bool can_overlap) {
    const launch_shape& shape = request.shape;
    config_ = {low(shape.grid.x),
               low(shape.grid.y),
               low(shape.grid.z),
               low(shape.block.x),
               low(shape.block.y),
               low(shape.block.z),
               low(request.shared_bytes),
               request.stream,
               attributes_,
               0};
    // Written either way, which costs less than a branch.
    add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {
        low(shape.cluster.x), low(shape.cluster.y), low(shape.cluster.z)};
    config_.numAttrs = shape.clustered ? 1 : 0;
    if (request.has_attributes) [[unlikely]]
      add_options(*request.options, can_overlap);
  }

  driver_launch(const driver_launch&) = delete;
  driver_launch& operator=(const driver_launch&) = delete;

  [[nodiscard]] const CUlaunchConfig* config() const { return &config_; }

 private:
  static constexpr size_t typed_attributes = 5;

  static u32 low(u64 checked) { return static_cast<u32>(checked); }

  CUlaunchAttributeValue& add(CUlaunchAttributeID id) {
    CUlaunchAttribute& attribute = attributes_[config_.numAttrs++];
    attribute = {};
    attribute.id = id;
    return attribute.value;
  }

  [[gnu::noinline]] void add_options(const launch_options& options, bool can_overlap) {
    if (options.cooperative.value_or(false)) add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
    if (options.priority) add(CU_LAUNCH_ATTRIBUTE_PRIORITY).priority = *options.priority;
    if (can_overlap && options.programmatic_dependency.value_or(false)) {
      add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
          .programmaticStreamSerializationAllowed = 1;
    }
    if (options.shared_carveout) [[unlikely]] {
      add(CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT).sharedMemCarveout =
          static_cast<u32>(*options.shared_carveout);
    }
    if (!options.attributes.empty()) [[unlikely]] {
      for (const CUlaunchAttribute& raw : options.attributes) add(raw.id) = raw.value;
    }
  }

  CUlaunchConfig config_;
  // Set as they are added.
  CUlaunchAttribute attributes_[typed_attributes + attribute_list::capacity];
};

}  // namespace echelon::ECHELON_DETAIL
