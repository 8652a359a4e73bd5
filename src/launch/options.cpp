#include <algorithm>
#include <echelon/error.hpp>
#include <echelon/launch/options.hpp>

#include "launch/diagnosis.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

const CUlaunchAttributeValue* find_raw(const launch_options& options, CUlaunchAttributeID id) {
  const auto* found = std::ranges::find(options.attributes, id, &CUlaunchAttribute::id);
  return found == options.attributes.end() ? nullptr : &found->value;
}

}  // namespace

void refuse_attribute_count() {
  throw error(
      concat("a launch has more than ", attribute_list::capacity,
             " raw attributes, which is the limit. Use the typed options where they exist"));
}

const char* option_setting(CUlaunchAttributeID id, const launch_options& options) {
  if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && options.cooperative) return "cooperative";
  if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY && options.priority) return "priority";
  if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
      options.programmatic_dependency) {
    return "programmatic_dependency";
  }
  if (id == CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT && options.shared_carveout) {
    return "shared_carveout";
  }
  return nullptr;
}

bool is_cooperative(const launch_options& options) {
  const auto* raw = find_raw(options, CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
  return options.cooperative.value_or(raw != nullptr && raw->cooperative != 0);
}

bool starts_early(const launch_options& options) {
  const auto* raw = find_raw(options, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
  return options.programmatic_dependency.value_or(raw != nullptr &&
                                                  raw->programmaticStreamSerializationAllowed != 0);
}

std::optional<int> carveout_of(const launch_options& options) {
  const auto* raw = find_raw(options, CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  // The driver's default is -1, as an unsigned number.
  if (raw == nullptr || raw->sharedMemCarveout > 100) return options.shared_carveout;
  return static_cast<int>(raw->sharedMemCarveout);
}

launch_options override_options(const launch_options& defaults, const launch_options& chosen) {
  const auto raw_sets = [&](CUlaunchAttributeID id) { return find_raw(chosen, id) != nullptr; };
  launch_options result = chosen;
  const auto fill = [&](auto field, CUlaunchAttributeID id) {
    if (!(chosen.*field) && !raw_sets(id)) result.*field = defaults.*field;
  };
  fill(&launch_options::cooperative, CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
  fill(&launch_options::priority, CU_LAUNCH_ATTRIBUTE_PRIORITY);
  fill(&launch_options::programmatic_dependency,
       CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
  fill(&launch_options::shared_carveout, CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  if (!chosen.shared_bytes) result.shared_bytes = defaults.shared_bytes;
  for (const CUlaunchAttribute& attribute : defaults.attributes) {
    if (!raw_sets(attribute.id) && option_setting(attribute.id, chosen) == nullptr) {
      result.attributes.push_back(attribute);
    }
  }
  return result;
}

}  // namespace echelon::ECHELON_DETAIL
