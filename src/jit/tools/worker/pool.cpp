#include "jit/tools/worker/pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <utility>

#include "jit/tools/worker/cores.hpp"
#include "support/joined.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

class worker_pool {
 public:
  static worker_pool& instance();

  leased_worker lease(const std::string& purpose, const std::string& header_key,
                      const run_site& site, const std::function<void(worker&)>& begin) {
    std::unique_lock lock(mutex_);
    for (std::string failure;;) {
      if (site.is_stopped) throw worker_lost("it was abandoned");
      if (limit_ == 0) return {};
      // After a failure to start one, those that run must do.
      const bool has_room = failure.empty() && std::ssize(seats_) < limit_;
      auto taken = best_idle(purpose, header_key, has_room);
      if (taken == seats_.end() && has_room) taken = seats_.emplace(taken);
      if (taken == seats_.end()) {
        if (seats_.empty()) return give_up(failure);
        changed_.wait(lock);
        continue;
      }
      taken->is_busy = true;
      taken->site = &site;
      const bool is_new = !taken->process || taken->process->purpose != purpose;
      try {
        if (is_new) start(*taken, purpose, lock);
        const unlocking meanwhile(lock);
        begin(*taken->process);
        return leased_worker(taken->process.get());
      } catch (const std::runtime_error& cause) {
        seats_.erase(taken);
        changed_.notify_all();
        // An idle one may have ended at any time, which is no job's failure.
        if (!is_new) continue;
        if (dynamic_cast<const worker_lost*>(&cause) != nullptr) throw;
        failure = cause.what();
      }
    }
  }

  void give_back(worker* process, bool is_fit) {
    const std::scoped_lock lock(mutex_);
    const auto own =
        std::ranges::find(seats_, process, [](const seat& any) { return any.process.get(); });
    own->is_busy = false;
    seats_.splice(seats_.end(), seats_, own);
    if (!is_fit) seats_.erase(own);
    has_failed_ = false;
    shrink_to(limit_);
  }

  int limit() {
    const std::scoped_lock lock(mutex_);
    return limit_;
  }

  void set_limit(int count) {
    const std::scoped_lock lock(mutex_);
    has_failed_ = false;
    shrink_to(limit_ = count);
  }

  bool expects_workers() {
    const std::scoped_lock lock(mutex_);
    return limit_ > 0 && !has_failed_;
  }

  void stop(run_site& site) {
    const std::scoped_lock lock(mutex_);
    site.is_stopped = true;
    for (const seat& any : seats_) {
      if (any.is_busy && any.site == &site && any.process) any.process->interrupt();
    }
    changed_.notify_all();
  }

  /// Ends those that are idle.
  void end() {
    const std::scoped_lock lock(mutex_);
    shrink_to(0);
  }

 private:
  struct seat {
    std::unique_ptr<worker> process;  // null while it starts
    bool is_busy = false;
    const run_site* site = nullptr;
  };

  struct unlocking {
    explicit unlocking(std::unique_lock<std::mutex>& held) : lock(held) { lock.unlock(); }
    ~unlocking() { lock.lock(); }  // NOLINT(bugprone-exception-escape): it is not held
    std::unique_lock<std::mutex>& lock;
  };

  /// One that would lose its header, or be replaced, is taken only if no other can start.
  std::list<seat>::iterator best_idle(const std::string& purpose, const std::string& header_key,
                                      bool has_room) {
    constexpr int loses_header = 2;
    constexpr int busy = 4;
    const auto cost = [&](const seat& any) {
      if (any.is_busy) return busy;
      if (any.process->purpose != purpose) return loses_header + 1;
      const std::string& kept = any.process->header.key;
      return kept == header_key ? 0 : kept.empty() || header_key.empty() ? 1 : loses_header;
    };
    const auto best = std::ranges::min_element(seats_, {}, cost);
    return best != seats_.end() && cost(*best) < (has_room ? loses_header : busy) ? best
                                                                                  : seats_.end();
  }

  void start(seat& taken, const std::string& purpose, std::unique_lock<std::mutex>& lock) {
    taken.process.reset();
    std::unique_ptr<worker> started;
    {
      const unlocking meanwhile(lock);
      started = std::make_unique<worker>(purpose);
    }
    taken.process = std::move(started);
    if (taken.site->is_stopped) taken.process->interrupt();
  }

  leased_worker give_up(const std::string& failure) {
    has_failed_ = true;
    if (!std::exchange(has_warned_, true)) {
      std::fputs(concat("echelon: warning: compiles run in the program, one at a time, since no "
                        "worker process can be started: ",
                        failure, '\n')
                     .c_str(),
                 stderr);
    }
    return {};
  }

  void shrink_to(int count) {
    for (auto at = seats_.begin(); at != seats_.end() && std::ssize(seats_) > count;)
      at = at->is_busy ? std::next(at) : seats_.erase(at);
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  /// The one that has been idle for longest comes first.
  std::list<seat> seats_;
  int limit_ = usable_cores();
  bool has_failed_ = false;
  bool has_warned_ = false;
};

namespace {

/// NVRTC keeps some memory from each compile.
constexpr int most_worker_megabytes = 1024;

std::atomic<worker_pool*> pool_in_use;

/// While the child held a socket, that worker would not see its parent end.
void forget_workers() {
  if (worker_pool* const pool = pool_in_use) pool->end();
}

[[maybe_unused]] const int workers_at_fork = pthread_atfork(nullptr, nullptr, forget_workers);

}  // namespace

ECHELON_JOINED worker_pool& worker_pool::instance() {
  static const lasting<worker_pool> pool;
  static const ending<worker_pool> at_end{*(pool_in_use = &*pool)};
  return *pool;
}

void give_back_worker::operator()(worker* process) const noexcept {
  bool is_fit = false;
  try {
    is_fit = process->call("end_job") <= most_worker_megabytes;
    process->take_output();
  } catch (const std::exception&) {
    is_fit = false;
  }
  worker_pool::instance().give_back(process, is_fit);
}

leased_worker lease_worker(const std::string& purpose, const std::string& header_key,
                           const run_site& site, const std::function<void(worker&)>& begin) {
  return worker_pool::instance().lease(purpose, header_key, site, begin);
}

int worker_limit() { return worker_pool::instance().limit(); }

void set_worker_limit(int count) { worker_pool::instance().set_limit(count); }

bool expects_workers() { return worker_pool::instance().expects_workers(); }

void stop_workers_of(run_site& site) { worker_pool::instance().stop(site); }

}  // namespace echelon::ECHELON_DETAIL
