#pragma once

// The workers of this process. Callers hold a `fork_guard`.

#include <echelon/jit/compile_owner.hpp>
#include <functional>
#include <memory>

#include "jit/toolkit/worker/worker.hpp"

namespace echelon::ECHELON_DETAIL {

struct give_back_worker {
  void operator()(worker* process) const noexcept;
};

using leased_worker = std::unique_ptr<worker, give_back_worker>;

/// Waits for a worker of that `purpose`, at best one that has the precompiled header of
/// `header_key`, and calls `begin` on it. Null if there may be none, or none can be started.
leased_worker lease_worker(const std::string& purpose, const std::string& header_key,
                           const std::function<void(worker&)>& begin);

/// The most that there may be at once.
int worker_limit();
void set_worker_limit(int count);

/// False if there may be none, or if the last one could not be started.
bool expects_workers();

/// Marks it as ended. The workers of its compiles are lost, and they get no others.
void abandon_workers_of(compile_owner& owner);

}  // namespace echelon::ECHELON_DETAIL
