#pragma once

#include <echelon/linkage.hpp>
#include <filesystem>
#include <optional>

namespace echelon::ECHELON_DETAIL {

/// The smallest CPU quota, in whole cores rounded up, of the control groups in `membership` and
/// those above them. That is the text of `/proc/self/cgroup`, and `root` is where they are mounted.
std::optional<int> cpu_quota(std::string_view membership, const std::filesystem::path& root);

/// What the process's affinity and its quota allow.
int usable_cores();

}  // namespace echelon::ECHELON_DETAIL
