#include "jit/tools/worker/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "jit/support/files.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

std::optional<int> cpu_quota(std::string_view membership, const fs::path& root) {
  std::optional<int> least;
  for (const std::string_view line : split(membership, "\n")) {
    // `0::/path` in version 2, and `4:cpu,cpuacct:/path` in version 1.
    const std::size_t path_start = std::min(line.find(":/"), line.size());
    const std::vector<std::string_view> fields = split(line.substr(0, path_start), ":,");
    const bool is_unified = fields.size() == 1;
    if (path_start == line.size() || (!is_unified && std::ranges::count(fields, "cpu") == 0))
      continue;
    for (fs::path group = line.substr(path_start + 2);; group = group.parent_path()) {
      // No limit is `max` or -1.
      long long quota = 0;
      long long period = 0;
      if (is_unified) {
        std::ifstream(root / group / "cpu.max") >> quota >> period;
      } else {
        std::ifstream(root / "cpu" / group / "cpu.cfs_quota_us") >> quota;
        std::ifstream(root / "cpu" / group / "cpu.cfs_period_us") >> period;
      }
      if (quota > 0 && period > 0) {
        const auto cores = static_cast<int>((quota + period - 1) / period);
        least = std::min(least.value_or(cores), cores);
      }
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

int usable_cores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(std::thread::hardware_concurrency());
  const std::string membership = concat(std::ifstream("/proc/self/cgroup").rdbuf());
  return std::max(1, std::min(cores, cpu_quota(membership, "/sys/fs/cgroup").value_or(cores)));
}

}  // namespace echelon::ECHELON_DETAIL
