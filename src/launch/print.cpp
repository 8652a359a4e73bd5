#include <echelon/launch/print.hpp>
#include <vector>

#include "support/names.hpp"
#include "support/text.hpp"

namespace echelon {
namespace ECHELON_DETAIL {
namespace {

std::string level_name(const char* signature) {
  if (signature == nullptr) return "cover";
  std::string name = type_in_signature(signature);
  for (const char* built_in : {"block", "cluster", "grid"}) {
    if (name == concat("echelon::", built_in, "_level")) return built_in;
  }
  return name;
}

}  // namespace

void print_level(std::string& text, const char* signature, coordinates<static_size> known,
                 coordinates<u64> extents) {
  std::vector<std::pair<size_t, u64>> axes{
      {known.x.value, extents.x}, {known.y.value, extents.y}, {known.z.value, extents.z}};
  while (axes.size() > 1 && axes.back().first == 1) axes.pop_back();

  std::vector<std::string> fixed;
  std::vector<u64> chosen;
  for (const auto& [extent, value] : axes) {
    fixed.push_back(extent == dynamic ? "dynamic" : concat(extent));
    if (extent == dynamic) chosen.push_back(value);
  }
  text += concat(text.empty() ? "" : " & ", level_name(signature));
  if (chosen.size() < axes.size()) text += concat('<', join(fixed, ", "), '>');
  if (!chosen.empty()) text += concat('(', join(chosen, ", "), ')');
}

void print_options(std::string& text, const launch_options& options) {
  if (const std::string set = to_string(options); !set.empty()) text += " with " + set;
}

}  // namespace ECHELON_DETAIL

inline namespace ECHELON_RELEASE {

std::string to_string(const launch_options& options) {
  using detail::concat;
  std::vector<std::string> parts;
  const auto flag = [&](const char* name, std::optional<bool> value) {
    if (value) parts.push_back(concat(name, *value ? "" : " off"));
  };
  const auto number = [&](const char* name, auto value) {
    if (value) parts.push_back(concat(name, ' ', *value));
  };
  for (const CUlaunchAttribute& raw : options.attributes)
    parts.push_back(concat("attribute ", static_cast<int>(raw.id)));
  flag("cooperative", options.cooperative);
  number("priority", options.priority);
  flag("programmatic_dependency", options.programmatic_dependency);
  number("shared_bytes", options.shared_bytes);
  number("shared_carveout", options.shared_carveout);
  return detail::join(parts, ", ");
}

std::string to_string(occupancy_limit limit) {
  switch (limit) {
    case occupancy_limit::threads: return "threads";
    case occupancy_limit::registers: return "registers";
    case occupancy_limit::shared_memory: return "shared memory";
    case occupancy_limit::blocks: return "blocks";
    case occupancy_limit::clusters: return "clusters";
    case occupancy_limit::barriers: return "barriers";
    case occupancy_limit::unknown: break;
  }
  return "an unknown resource";
}

std::string to_string(const occupancy_report& report) {
  return detail::concat(report.resident_blocks, " resident blocks, ",
                        report.blocks_per_multiprocessor, " per multiprocessor, limited by ",
                        to_string(report.limited_by));
}

std::string to_string(const kernel_report& report) {
  return detail::concat(report.registers, " registers, ", report.local_bytes,
                        " bytes of local memory, ", report.static_shared_bytes,
                        " bytes of static shared memory, at most ", report.max_threads, " threads");
}

}  // namespace ECHELON_RELEASE

}  // namespace echelon
