#include "jit/support/fork_guard.hpp"

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "support/joined.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

std::mutex fork_gate;
std::atomic<bool> is_forking;
std::atomic<int> fork_guards;
constinit thread_local int own_guards = 0;

void before_fork() {
  fork_gate.lock();
  is_forking = true;
  while (fork_guards != 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  // The other handlers may take guards, which must not wait for this fork.
  ++own_guards;
}

void after_fork() {
  --own_guards;
  is_forking = false;
  fork_gate.unlock();
}

// Another thread may have been about to take its count back.
void in_child() {
  fork_guards = 0;
  after_fork();
}

// Now, since a fork could interrupt a first use.
[[maybe_unused]] const int fork_handlers = pthread_atfork(before_fork, after_fork, in_child);

}  // namespace

ECHELON_JOINED fork_guard::fork_guard() {
  if (own_guards++ > 0) return;
  ++fork_guards;
  if (!is_forking) return;
  --fork_guards;
  const std::scoped_lock lock(fork_gate);
  ++fork_guards;
}

ECHELON_JOINED fork_guard::~fork_guard() {
  if (--own_guards == 0) --fork_guards;
}

}  // namespace echelon::ECHELON_DETAIL
