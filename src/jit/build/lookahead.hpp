#pragma once

// Parallel compiles for code that asks for them one at a time. A call that needs code which the
// cache lacks starts the compile and is left by an exception. It is made again once that is done.

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <set>

#include "jit/build/compile.hpp"
#include "support/restoring.hpp"

namespace echelon::ECHELON_DETAIL {

/// Serves this thread's `compile_ahead` while it lives. Compiles that have not begun end with it.
class lookahead {
 public:
  using seconds = std::chrono::duration<double>;

  lookahead();
  lookahead(const lookahead&) = delete;
  lookahead& operator=(const lookahead&) = delete;
  ~lookahead();

  /// Calls `work`, and gives a compile that it has started and must be called again after. It is
  /// left only if `may_leave` agrees at that point, which is told the stream that the code is for.
  std::optional<std::string> attempt(const std::function<void()>& work,
                                     const std::function<bool(CUstream)>& may_leave);

  [[nodiscard]] bool is_done(const std::string& compile) const;

  /// Returns when one of them is done, or `limit` has passed.
  void await_any(const std::vector<std::string>& compiles, seconds limit) const;

  /// Whether a call was left for code that no later one took, and so may have skipped work.
  [[nodiscard]] bool has_skipped() const { return !left_for_.empty(); }

  /// How long this thread has spent in compiles so far.
  [[nodiscard]] seconds compiling() const { return compiling_; }

 private:
  friend built_code compile_ahead(const program_text& text, const compile_request& request);
  friend std::optional<built_code> compile_or_start(const program_text& text,
                                                    const compile_request& request);

  struct result {
    std::optional<built_code> code;
    std::exception_ptr failure;

    [[nodiscard]] bool is_done() const { return code || failure; }
  };

  /// Outlives this while a compile runs.
  struct board {
    std::mutex mutex;
    std::condition_variable changed;
    std::map<std::string, result> results;
    bool is_closed = false;

    void settle(const std::string& key, const std::function<built_code()>& make);
  };

  static lookahead*& current();

  void enter(const std::function<void()>& work);
  std::optional<built_code> find(const program_text& text, const compile_request& request);

  std::shared_ptr<board> board_ = std::make_shared<board>();
  const std::function<bool(CUstream)>* may_leave_ = nullptr;
  const void* frame_ = nullptr;
  /// By this attempt, last.
  std::optional<std::string> started_;
  std::set<std::string> left_for_;
  seconds compiling_{};
  restoring<lookahead*> serving_{current(), this};
};

/// `compile`, through this thread's lookahead if it has one.
built_code compile_ahead(const program_text& text, const compile_request& request);

/// The same, but gives nothing where that would leave the call.
std::optional<built_code> compile_or_start(const program_text& text,
                                           const compile_request& request);

}  // namespace echelon::ECHELON_DETAIL
