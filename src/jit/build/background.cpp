#include "jit/build/background.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <set>

#include "jit/support/compile_mode.hpp"
#include "jit/support/fork_guard.hpp"
#include "jit/toolkit/nvrtc.hpp"
#include "support/joined.hpp"
#include "support/restoring.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr const char* ending =
    "the program is exiting, or the library that asked is being unloaded";

code_maker failing_with(const std::exception_ptr& cause) {
  return [cause]() -> built_code { std::rethrow_exception(cause); };
}

}  // namespace

/// Threads start when there is work and end when there is none. They change this only under a
/// `fork_guard`, so a forked child finds it whole.
class background_threads {
 public:
  struct task {
    compile_owner* owner;
    code_maker make;
    std::function<void(const code_maker&)> finish;
    /// What the cache lacks. Empty until that has been asked.
    std::string missing{};
  };

  static background_threads& instance();

  /// False, with the task left as it was, if no thread will run it.
  bool offer(task& work) {
    const std::scoped_lock lock(mutex_);
    if (is_stopped_ || work.owner->has_ended) return false;
    add_threads(1);
    if (running_.empty()) return false;
    unasked_.push_back(std::move(work));
    return true;
  }

  void fit() {
    const std::scoped_lock lock(mutex_);
    if (!is_stopped_) add_threads(unasked_.size() + missed_.size());
  }

  void end_tasks_of(compile_owner& owner) {
    abandon_workers_of(owner);
    std::unique_lock lock(mutex_);
    let_go_.wait(lock, [&] { return !in_hand_.contains(&owner); });
    drop(lock, ending, &owner);
  }

  void stop() {
    std::unique_lock lock(mutex_);
    is_stopped_ = true;
    std::vector<pthread_t> all = std::exchange(ended_, {});
    all.insert(all.end(), running_.begin(), running_.end());
    for (compile_owner* owner : in_hand_) abandon_workers_of(*owner);
    lock.unlock();
    for (const pthread_t thread : all) pthread_join(thread, nullptr);
    lock.lock();
    drop(lock, ending);
  }

  void forget_parent() {
    std::unique_lock lock(mutex_);
    running_.clear();
    ended_.clear();
    drop(lock, "it was asked for before a fork, and only the parent does it");
  }

 private:
  /// Fails the waiting tasks of `owner`, or all of them. It releases the lock.
  void drop(std::unique_lock<std::mutex>& lock, const char* cause,
            const compile_owner* owner = nullptr) {
    std::vector<task> dropped;
    for (std::deque<task>* queue : {&missed_, &unasked_}) {
      for (task& work : std::exchange(*queue, {})) {
        if (owner == nullptr || work.owner == owner) {
          dropped.push_back(std::move(work));
        } else {
          queue->push_back(std::move(work));
        }
      }
    }
    lock.unlock();
    for (const task& work : dropped)
      work.finish([cause]() -> built_code { throw error(concat("cannot compile: ", cause)); });
  }

  void add_threads(std::size_t wanted) {
    // While some wait for their workers, others read headers and the cache.
    const std::ptrdiff_t most = std::ptrdiff_t{2} * worker_limit();
    most_compiling_ = std::max<std::ptrdiff_t>(most - 1, 1);
    for (const pthread_t thread : std::exchange(ended_, {})) pthread_join(thread, nullptr);
    for (; wanted > 0 && std::ssize(running_) < most; --wanted) start_thread();
  }

  /// It takes none of the program's signals.
  void start_thread() {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const auto serve = [](void* self) -> void* {
      while (static_cast<background_threads*>(self)->run_next()) {
      }
      return nullptr;
    };
    if (pthread_t thread{}; pthread_create(&thread, nullptr, serve, this) == 0)
      running_.push_back(thread);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  static built_code make_unless_ended(const task& work) {
    try {
      if (!work.owner->has_ended) return work.make();
    } catch (const error&) {
      if (!work.owner->has_ended) throw;
    }
    throw error(concat("cannot compile: ", ending));
  }

  /// Finishes it, unless the cache lacks its code.
  static bool recall(task& work) {
    code_maker found;
    try {
      compile_mode recalling = this_compile_mode();
      recalling.only_recalls = true;
      const restoring mode(this_compile_mode(), recalling);
      found = [code = make_unless_ended(work)] { return code; };
    } catch (const cache_miss& miss) {
      work.missing = miss.key;
      return false;
    } catch (...) {
      found = failing_with(std::current_exception());
    }
    work.finish(found);
    return true;
  }

  /// A hit does not wait behind compiles, and no thread waits for an equal compile of another.
  bool run_next() {
    const fork_guard guard;
    std::unique_lock lock(mutex_);
    const bool is_new = !unasked_.empty();
    std::deque<task>& queue = is_new ? unasked_ : missed_;
    const auto next = std::ranges::find_if(
        queue, [&](const task& any) { return is_new || !compiling_.contains(any.missing); });
    if (is_stopped_ || next == queue.end() ||
        (!is_new && std::ssize(compiling_) >= most_compiling_)) {
      std::erase(running_, pthread_self());
      ended_.push_back(pthread_self());
      return false;
    }
    const auto held = in_hand_.insert(next->owner);
    task work = std::move(*next);
    queue.erase(next);
    const std::string code = work.missing;
    if (!is_new) compiling_.insert(code);
    lock.unlock();
    this_compile_mode() = {.is_parallel = true, .owner = work.owner};
    if (!is_new) work.finish([&] { return make_unless_ended(work); });
    // What it holds goes outside the lock, and before its owner may.
    if (!is_new || recall(work)) work = {};
    lock.lock();
    compiling_.erase(code);
    if (work.finish) missed_.push_back(std::move(work));
    in_hand_.erase(held);
    let_go_.notify_all();
    return true;
  }

  std::mutex mutex_;
  /// The owner of each task that a thread has.
  std::multiset<compile_owner*> in_hand_;
  std::condition_variable let_go_;
  std::deque<task> unasked_;
  std::deque<task> missed_;
  std::set<std::string> compiling_;
  /// It leaves one thread for the cache.
  std::ptrdiff_t most_compiling_ = 1;
  std::vector<pthread_t> running_;
  std::vector<pthread_t> ended_;
  bool is_stopped_ = false;
};

namespace {

std::atomic<background_threads*> threads_in_use;

void forget_threads() {
  if (background_threads* const threads = threads_in_use) threads->forget_parent();
}

[[maybe_unused]] const int threads_at_fork = pthread_atfork(nullptr, nullptr, forget_threads);

}  // namespace

ECHELON_JOINED background_threads& background_threads::instance() {
  static background_threads* const threads = [] {
    std::atexit([] { instance().stop(); });
    return threads_in_use = new background_threads;
  }();
  return *threads;
}

compile_owner::~compile_owner() { background_threads::instance().end_tasks_of(*this); }

void fit_background_threads() { background_threads::instance().fit(); }

void compile_in_background(const program_text& text, const compile_request& request,
                           compile_owner& owner, std::function<void(const code_maker&)> finish) {
  const fork_guard guard;
  background_threads::task work{&owner, {}, std::move(finish)};
  try {
    const compile_request later = pinned(text, request);
    work.make = [text, later] { return compile(text, later); };
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `pinned` sets it
    if (expects_workers() && !stays_in_program(*later.options) &&
        background_threads::instance().offer(work))
      return;
  } catch (const std::runtime_error&) {
    work.make = failing_with(std::current_exception());
  }
  const restoring mode(this_compile_mode(), {.is_parallel = true});
  work.finish(work.make);
}

}  // namespace echelon::ECHELON_DETAIL
