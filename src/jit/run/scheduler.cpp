#include "jit/run/scheduler.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <list>
#include <set>

#include "jit/run/serve.hpp"
#include "jit/run/threads.hpp"
#include "jit/support/fork_guard.hpp"
#include "jit/tools/nvrtc.hpp"
#include "support/joined.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

/// Threads start when there is work and end when there is none. All changes are made under a
/// `fork_guard`, so a forked child finds it whole.
class scheduler {
 public:
  /// Its job and its receiver hold code of the binary `owner`. A plain call has none, and waits.
  struct request {
    std::shared_ptr<const job> work;
    job_receiver receive;
    const compile_owner* owner = nullptr;
    const void* asker = nullptr;
  };

  static scheduler& instance();

  /// Runs it on this thread, unless an equal one runs.
  void finish(request asked, bool is_parallel) {
    const fork_guard guard;
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const job> work = asked.work;
    const auto own = add(std::move(asked), false);
    if (!own->second.site) run(lock, own, work, nullptr, is_parallel);
  }

  /// False, with the request left as it was, if no thread will take it.
  bool start(request& asked) {
    const std::scoped_lock lock(mutex_);
    if (asked.owner->has_ended || has_ended_) return false;
    add_threads(1);
    if (threads_.empty()) return false;
    add(std::move(asked), true);
    return true;
  }

  void fit() {
    const std::scoped_lock lock(mutex_);
    add_threads(queue_.size());
  }

  void give_up(const void* asker) {
    std::unique_lock lock(mutex_);
    std::list<request> dropped = take([&](const request& any) { return any.asker == asker; });
    if (!dropped.empty()) served_since_giving_up_ = 0;
    make_room();
    lock.unlock();
    fail(dropped, "it is no longer wanted");
  }

  void hurry(const std::set<const void*>& askers) {
    const std::scoped_lock lock(mutex_);
    const auto is_theirs = [&](const request& any) { return askers.contains(any.asker); };
    std::ranges::stable_partition(queue_, [&](const std::string& key) {
      const auto found = tasks_.find(key);
      return found != tasks_.end() && std::ranges::any_of(found->second.requests, is_theirs);
    });
  }

  void end_requests_of(compile_owner& owner) {
    std::unique_lock lock(mutex_);
    owner.has_ended = true;
    std::list<request> dropped = take([&](const request& any) { return any.owner == &owner; });
    for (task* any : running_) {
      if (any->runner == &owner) stop_workers_of(*any->site);
    }
    let_go_.wait(lock, [&] { return !in_hand_.contains(&owner); });
    lock.unlock();
    fail(dropped, unloading);
  }

  void end() {
    std::unique_lock lock(mutex_);
    has_ended_ = true;
    for (task* any : running_) {
      if (any->site->is_parallel) stop_workers_of(*any->site);
    }
    std::vector<pthread_t> all = std::exchange(ended_, {});
    all.insert(all.end(), threads_.begin(), threads_.end());
    lock.unlock();
    for (const pthread_t thread : all) pthread_join(thread, nullptr);
    fail_all(unloading);
  }

  void forget_parent() {
    threads_.clear();
    ended_.clear();
    fail_all("it was asked for before a fork, and only the parent does it");
  }

 private:
  static constexpr const char* unloading =
      "the program is exiting, or the library that asked is being unloaded";

  struct task {
    /// None once all have given up.
    std::list<request> requests;
    /// Set while it runs.
    std::unique_ptr<run_site> site;
    const compile_owner* runner = nullptr;
  };
  using task_map = std::map<std::string, task>;

  task_map::iterator add(request asked, bool queues) {
    const bool is_unique = !asked.work->first.why_not_cached.empty();
    const auto [own, is_new] =
        tasks_.try_emplace(is_unique ? concat(++unique_keys_) : asked.work->key);
    own->second.requests.push_back(std::move(asked));
    if (is_new && queues) queue_.push_back(own->first);
    make_room();
    return own;
  }

  /// Stops jobs that nobody wants, the oldest first, for those that wait. That loses their workers'
  /// precompiled headers, which cost more than most jobs have left. So they yield two workers at
  /// once, which one slow job cannot fill, and one more for each two jobs that are served.
  void make_room() {
    const auto is_unwanted = [](const task* any) { return any->requests.empty(); };
    const std::ptrdiff_t limit = worker_limit();
    const auto spared = std::max<std::ptrdiff_t>(limit - 2 - served_since_giving_up_ / 2, 0);
    std::ptrdiff_t to_stop =
        std::min(std::ssize(tasks_) - limit, std::ranges::count_if(running_, is_unwanted) - spared);
    for (task* any : running_) {
      if (is_unwanted(any) && to_stop-- > 0) stop_workers_of(*any->site);
    }
  }

  std::list<request> take(auto is_chosen) {
    std::list<request> chosen;
    for (auto& [key, any] : tasks_) {
      for (auto next = any.requests.begin(); next != any.requests.end();) {
        if (const auto one = next++; is_chosen(*one))
          chosen.splice(chosen.end(), any.requests, one);
      }
    }
    std::erase_if(tasks_,
                  [](const auto& any) { return any.second.requests.empty() && !any.second.site; });
    std::erase_if(queue_, [&](const std::string& key) { return !tasks_.contains(key); });
    return chosen;
  }

  static void fail(const std::list<request>& requests, const char* cause) {
    for (const request& any : requests) {
      std::promise<built_code> failure;
      failure.set_exception(
          std::make_exception_ptr(abandoned_job(concat("cannot compile: ", cause))));
      any.receive(failure.get_future().share());
    }
  }

  void fail_all(const char* cause) {
    std::unique_lock lock(mutex_);
    const std::list<request> dropped = take([](const request&) { return true; });
    lock.unlock();
    fail(dropped, cause);
  }

  /// Runs the task, and hands its result to all that asked for it. `runner` is the owner of `work`.
  void run(std::unique_lock<std::mutex>& lock, task_map::iterator at,
           std::shared_ptr<const job> work, const compile_owner* runner, bool is_parallel) {
    task& own = at->second;
    own.site.reset(new run_site{work->settings.directory, is_parallel});
    own.runner = runner;
    running_.push_back(&own);
    std::vector held{in_hand_.insert(runner)};
    lock.unlock();
    std::packaged_task<built_code()> attempt([&] { return detail::run(*work, *own.site); });
    future_code result = attempt.get_future();
    attempt();

    lock.lock();
    std::erase(running_, &own);
    std::list<request> served;
    if (own.site->is_stopped && !own.requests.empty() && !has_ended_) {
      // It was stopped for the sake of others than these.
      own.site.reset();
      queue_.push_front(at->first);
      add_threads(1);
    } else {
      served = std::move(own.requests);
      tasks_.erase(at);
      if (!served.empty()) ++served_since_giving_up_;
      make_room();
    }
    for (const request& any : served) held.push_back(in_hand_.insert(any.owner));
    lock.unlock();
    for (const request& any : served) any.receive(result);
    // What they hold goes outside the lock, and before their owners may.
    served.clear();
    work = nullptr;
    result = {};
    attempt = {};
    lock.lock();
    for (const auto& owner : held) in_hand_.erase(owner);
    let_go_.notify_all();
  }

  bool run_next() {
    const fork_guard guard;
    std::unique_lock lock(mutex_);
    while (!has_ended_ && !queue_.empty()) {
      const auto next = tasks_.find(queue_.front());
      queue_.pop_front();
      if (next == tasks_.end() || next->second.site) continue;
      const request& first = next->second.requests.front();
      run(lock, next, first.work, first.owner, true);
      return true;
    }
    std::erase(threads_, pthread_self());
    ended_.push_back(pthread_self());
    return false;
  }

  void add_threads(std::size_t wanted) {
    if (has_ended_) return;
    for (const pthread_t thread : std::exchange(ended_, {})) pthread_join(thread, nullptr);
    const auto serve = [](void* self) -> void* {
      while (static_cast<scheduler*>(self)->run_next()) {
      }
      return nullptr;
    };
    for (; wanted > 0 && std::ssize(threads_) < std::max(worker_limit(), 1); --wanted) {
      if (const auto thread = start_compiling_thread(serve, this)) threads_.push_back(*thread);
    }
  }

  std::mutex mutex_;
  task_map tasks_;
  /// Keys, of which some may no longer wait.
  std::deque<std::string> queue_;
  std::vector<task*> running_;
  std::ptrdiff_t served_since_giving_up_ = 0;
  std::uint64_t unique_keys_ = 0;
  /// The owner of each job and receiver that a thread has.
  std::multiset<const compile_owner*> in_hand_;
  std::condition_variable let_go_;
  std::vector<pthread_t> threads_;
  std::vector<pthread_t> ended_;
  bool has_ended_ = false;
};

namespace {

std::atomic<scheduler*> scheduler_in_use;

void forget_jobs() {
  if (scheduler* const own = scheduler_in_use) own->forget_parent();
}

[[maybe_unused]] const int jobs_at_fork = pthread_atfork(nullptr, nullptr, forget_jobs);

bool needs_program(const job& work) {
  const auto* const wanted = std::get_if<cpp_compile>(&work.first.work);
  return wanted != nullptr && stays_in_program(wanted->options);
}

}  // namespace

ECHELON_JOINED scheduler& scheduler::instance() {
  static const lasting<scheduler> own;
  static const ending<scheduler> at_end{*(scheduler_in_use = &*own)};
  return *own;
}

compile_owner::~compile_owner() { scheduler::instance().end_requests_of(*this); }

future_code finish_job(const std::shared_ptr<const job>& work, bool is_parallel) {
  const auto done = std::make_shared<std::promise<future_code>>();
  std::future<future_code> result = done->get_future();
  const auto finish = [&](bool in_worker) {
    scheduler::instance().finish({work, [done](const future_code& code) { done->set_value(code); }},
                                 in_worker);
  };
  // A link needs little stack, and the driver's is made in this thread's context. Another thread
  // uses a worker, since NVRTC takes the loader's lock, which this one may hold.
  if (std::holds_alternative<link_job>(work->first.work) || has_room_to_compile() ||
      !run_with_room([&] { finish(true); }))
    finish(is_parallel);
  return result.get();
}

void start_job(const std::shared_ptr<const job>& work, compile_owner& owner, job_receiver receive,
               const void* asker) {
  scheduler::request asked{work, std::move(receive), &owner, asker};
  if (const fork_guard guard;
      expects_workers() && !needs_program(*work) && scheduler::instance().start(asked))
    return;
  asked.receive(finish_job(work, true));
}

void give_up_jobs(const void* asker) {
  const fork_guard guard;
  scheduler::instance().give_up(asker);
}

void hurry_jobs(const std::set<const void*>& askers) {
  const fork_guard guard;
  scheduler::instance().hurry(askers);
}

void fit_scheduler() { scheduler::instance().fit(); }

}  // namespace echelon::ECHELON_DETAIL
