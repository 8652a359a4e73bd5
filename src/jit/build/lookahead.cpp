#include "jit/build/lookahead.hpp"

#include <algorithm>

#include "jit/build/background.hpp"
#include "jit/support/compile_mode.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/unwinding.hpp"
#include "jit/toolkit/worker/pool.hpp"
#include "support/joined.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

/// No `std::exception`, since it is no failure.
struct postponed {};

namespace {

std::string wanted_code(const program_text& text, const compile_request& request) {
  return digest_builder().add(text.source, request.generated).add_all(request.expressions).finish();
}

}  // namespace

ECHELON_JOINED lookahead*& lookahead::current() {
  static constinit thread_local lookahead* own = nullptr;
  return own;
}

lookahead::lookahead() = default;

lookahead::~lookahead() {
  const std::scoped_lock lock(board_->mutex);
  board_->is_closed = true;
}

void lookahead::board::settle(const std::string& key, const std::function<built_code()>& make) {
  if (const std::scoped_lock lock(mutex); is_closed) return;
  result made;
  try {
    made.code = make();
  } catch (...) {
    made.failure = std::current_exception();
  }
  const std::scoped_lock lock(mutex);
  results[key] = std::move(made);
  changed.notify_all();
}

[[gnu::noinline]] void lookahead::enter(const std::function<void()>& work) {
  const restoring<const void*> within(frame_, __builtin_frame_address(0));
  work();
}

std::optional<std::string> lookahead::attempt(const std::function<void()>& work,
                                              const std::function<bool(CUstream)>& may_leave) {
  const restoring asking(may_leave_, &may_leave);
  started_.reset();
  try {
    enter(work);
  } catch (const postponed&) {
    return started_;
  }
  return started_;
}

bool lookahead::is_done(const std::string& compile) const {
  const std::scoped_lock lock(board_->mutex);
  return board_->results.at(compile).is_done();
}

void lookahead::await_any(const std::vector<std::string>& compiles, seconds limit) const {
  std::unique_lock lock(board_->mutex);
  board_->changed.wait_for(lock, limit, [&] {
    return std::ranges::any_of(
        compiles, [&](const std::string& key) { return board_->results.at(key).is_done(); });
  });
}

std::optional<built_code> lookahead::find(const program_text& text,
                                          const compile_request& request) {
  if (has_skipped()) left_for_.erase(wanted_code(text, request));
  std::string key;
  try {
    const restoring mode(this_compile_mode(), {.is_parallel = true, .only_recalls = true});
    return compile(text, request);
  } catch (const cache_miss& miss) {
    // That may be the key of only a first step.
    key = concat(miss.key, name_of(request.type), request.runnable, text.options.arch.value_or(""));
  }
  std::unique_lock lock(board_->mutex);
  const bool is_new = board_->results.try_emplace(key).second;
  lock.unlock();

  if (!is_done(key) && frame_ != nullptr && expects_workers() && can_unwind_past(frame_) &&
      (*may_leave_)(request.stream)) {
    if (is_new) {
      compile_in_background(
          text, request, this_binary(),
          [shared = board_, key](const code_maker& make) { shared->settle(key, make); });
    }
    if (!is_done(key)) {
      started_ = key;
      return {};
    }
  }
  if (!is_done(key)) {
    // To wait for a background thread under a `fork_guard` could be to wait for ever.
    const restoring mode(this_compile_mode(), {.is_parallel = true});
    board_->settle(key, [&] { return compile(text, request); });
  }
  lock.lock();
  const result& made = board_->results.at(key);
  if (!made.code) std::rethrow_exception(made.failure);
  return made.code;
}

std::optional<built_code> compile_or_start(const program_text& text,
                                           const compile_request& request) {
  lookahead* const ahead = lookahead::current();
  if (ahead == nullptr) return compile(text, request);
  const auto start = std::chrono::steady_clock::now();
  std::optional<built_code> code = ahead->find(text, request);
  ahead->compiling_ += std::chrono::steady_clock::now() - start;
  return code;
}

built_code compile_ahead(const program_text& text, const compile_request& request) {
  if (std::optional<built_code> code = compile_or_start(text, request)) return std::move(*code);
  lookahead::current()->left_for_.insert(wanted_code(text, request));
  throw postponed();
}

}  // namespace echelon::ECHELON_DETAIL
