#include "jit/build/background.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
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

code_maker failing_with(const std::exception_ptr& cause) {
  return [cause]() -> built_code { std::rethrow_exception(cause); };
}

}  // namespace

/// Threads start when there is work and end when there is none. They change this only under a
/// `fork_guard`, so a forked child finds it whole.
class background_threads {
 public:
  struct task {
    code_maker make;
    std::function<void(const code_maker&)> finish;
    /// What the cache lacks. Empty until that has been asked.
    std::string missing{};
  };

  static background_threads& instance();

  /// False, with the task left as it was, if no thread will run it.
  bool offer(task& work) {
    // While some wait for their workers, others read headers and the cache.
    const std::ptrdiff_t most = std::ptrdiff_t{2} * worker_limit();
    const std::scoped_lock lock(mutex_);
    if (is_stopped_) return false;
    for (const pthread_t thread : std::exchange(ended_, {})) pthread_join(thread, nullptr);
    if (std::ssize(running_) < most) start_thread();
    if (running_.empty()) return false;
    most_compiling_ = std::max<std::ptrdiff_t>(most - 1, 1);
    unasked_.push_back(std::move(work));
    return true;
  }

  void stop() {
    std::unique_lock lock(mutex_);
    is_stopped_ = true;
    std::vector<pthread_t> all = std::exchange(ended_, {});
    all.insert(all.end(), running_.begin(), running_.end());
    lock.unlock();
    abandon_background_workers();
    for (const pthread_t thread : all) pthread_join(thread, nullptr);
    drop_all("the program is exiting");
  }

  void forget_parent() {
    running_.clear();
    ended_.clear();
    drop_all("it was asked for before a fork, and only the parent does it");
  }

 private:
  /// No other thread runs.
  void drop_all(const char* cause) {
    for (std::deque<task>* queue : {&missed_, &unasked_}) {
      for (const task& work : std::exchange(*queue, {}))
        work.finish([cause]() -> built_code { throw error(concat("cannot compile: ", cause)); });
    }
  }

  /// It takes none of the program's signals.
  void start_thread() {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const auto serve = [](void* self) -> void* {
      this_compile_mode() = {.is_parallel = true, .is_background = true};
      while (static_cast<background_threads*>(self)->run_next()) {
      }
      return nullptr;
    };
    if (pthread_t thread{}; pthread_create(&thread, nullptr, serve, this) == 0)
      running_.push_back(thread);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  /// Finishes it, unless the cache lacks its code.
  static bool recall(task& work) {
    code_maker found;
    try {
      compile_mode recalling = this_compile_mode();
      recalling.only_recalls = true;
      const restoring mode(this_compile_mode(), recalling);
      found = [code = work.make()] { return code; };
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
    if (!is_stopped_ && !unasked_.empty()) {
      task work = std::move(unasked_.front());
      unasked_.pop_front();
      lock.unlock();
      if (recall(work)) return true;
      lock.lock();
      missed_.push_back(std::move(work));
      return true;
    }
    const auto next = std::ranges::find_if(
        missed_, [&](const task& any) { return !compiling_.contains(any.missing); });
    if (is_stopped_ || next == missed_.end() || std::ssize(compiling_) >= most_compiling_) {
      std::erase(running_, pthread_self());
      ended_.push_back(pthread_self());
      return false;
    }
    const task work = std::move(*next);
    missed_.erase(next);
    compiling_.insert(work.missing);
    lock.unlock();
    work.finish(work.make);
    const std::scoped_lock again(mutex_);
    compiling_.erase(work.missing);
    return true;
  }

  std::mutex mutex_;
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

void compile_in_background(const program_text& text, const compile_request& request,
                           std::function<void(const code_maker&)> finish) {
  const fork_guard guard;
  background_threads::task work{{}, std::move(finish)};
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
