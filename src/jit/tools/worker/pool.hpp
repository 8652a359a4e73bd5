#pragma once

// The workers of this process. Callers hold a `fork_guard`.

#include <atomic>
#include <functional>
#include <memory>

#include "jit/tools/worker/worker.hpp"

namespace echelon::ECHELON_DETAIL {

/// Where the tools of one job run.
struct run_site {
  /// The working directory of the call.
  fs::path directory;
  /// It goes to a worker where it can, since others run beside it.
  bool is_parallel;
  /// See `stop_workers_of`.
  std::atomic<bool> is_stopped{false};
};

struct give_back_worker {
  void operator()(worker* process) const noexcept;
};

using leased_worker = std::unique_ptr<worker, give_back_worker>;

/// Waits for a worker of that `purpose`, at best one that has the precompiled header of
/// `header_key`, and calls `begin` on it. Null if there may be none, or none can be started.
/// Throws `worker_lost` if a new one is killed.
leased_worker lease_worker(const std::string& purpose, const std::string& header_key,
                           const run_site& site, const std::function<void(worker&)>& begin);

/// The most that there may be at once.
int worker_limit();
void set_worker_limit(int count);

/// False if there may be none, or if the last one could not be started.
bool expects_workers();

/// Its workers are lost, and it gets no others.
void stop_workers_of(run_site& site);

}  // namespace echelon::ECHELON_DETAIL
