#include <echelon/jit/workers.hpp>

#include "jit/run/scheduler.hpp"
#include "jit/support/fork_guard.hpp"
#include "jit/tools/worker/pool.hpp"
#include "support/text.hpp"

namespace echelon {

void jit::set_workers(int count) {
  if (count < 0)
    throw error(detail::concat("set_workers was given ", count, ", but takes 0 or more"));
  const detail::fork_guard guard;
  detail::set_worker_limit(count);
  detail::fit_scheduler();
}

int jit::get_workers() {
  const detail::fork_guard guard;
  return detail::worker_limit();
}

}  // namespace echelon
