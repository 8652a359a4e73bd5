#pragma once

// The one scheduler. Equal jobs that are pending meet under their key, and run once.

#include <echelon/error.hpp>
#include <echelon/jit/compile_owner.hpp>
#include <functional>
#include <future>
#include <set>

#include "jit/plan/job.hpp"

namespace echelon::ECHELON_DETAIL {

using future_code = std::shared_future<built_code>;

/// What one that has asked for a job gets if that is not run for it. It says nothing of the source.
class abandoned_job : public error {
 public:
  using error::error;
};

/// Is called once, with a future that is ready, and throws nothing.
using job_receiver = std::function<void(const future_code&)>;

/// Waits for the job. This thread runs it, unless another does already. One with too small a stack
/// starts another for that. With `is_parallel` its tools run in a worker.
future_code finish_job(const std::shared_ptr<const job>& work, bool is_parallel);

/// Has a worker run it. Where none could, or `owner` has ended, `receive` is called before this
/// returns. `asker` is for the next two.
void start_job(const std::shared_ptr<const job>& work, compile_owner& owner, job_receiver receive,
               const void* asker = nullptr);

/// Fails what `asker` has started. A job that runs goes on for the cache, but yields its worker to
/// those that wait.
void give_up_jobs(const void* asker);

/// Puts what these have started ahead of the other jobs that wait.
void hurry_jobs(const std::set<const void*>& askers);

/// Starts the waiting jobs that a higher limit of workers allows.
void fit_scheduler();

}  // namespace echelon::ECHELON_DETAIL
