#pragma once

#include <chrono>

#include "jit/load/program_code.hpp"
#include "jit/run/compile.hpp"

namespace echelon::ECHELON_DETAIL {

/// The code that one tuning's `run` asks for, at each of its calls. It is compiled in workers, and
/// compiled and loaded once whatever the cache keeps, since that would else be timed.
class tuning_code {
 public:
  using seconds = std::chrono::duration<double>;

  tuning_code();
  tuning_code(const tuning_code&) = delete;
  tuning_code& operator=(const tuning_code&) = delete;
  /// Gives up the compiles that are not done.
  ~tuning_code();

  /// Starts its compile. Unless it `may_skip`, it also waits for that.
  std::optional<built_code> obtain(const sought_code& code, bool may_skip);

  /// Starts a recording, which `is_whole` until `obtain` gives nothing.
  void begin_recording();
  [[nodiscard]] const bool& is_whole() const { return is_whole_; }
  /// The keys of the jobs for which it gave nothing.
  [[nodiscard]] const std::vector<std::string>& skipped() const { return skipped_; }

  [[nodiscard]] bool are_done(const std::vector<std::string>& keys) const;
  /// How many compiles are not done.
  [[nodiscard]] std::size_t pending() const;
  /// Returns once fewer than `count` are pending, or `limit` has passed.
  void await_fewer(std::size_t count, seconds limit) const;

  /// How long `obtain` has taken so far.
  [[nodiscard]] seconds compiling() const { return compiling_; }

  /// For code without variables, whichever program made it.
  const std::shared_ptr<program_code> loaded = std::make_shared<program_code>(SIZE_MAX);

 private:
  struct board;

  std::shared_ptr<board> board_;
  bool is_whole_ = true;
  std::vector<std::string> skipped_;
  seconds compiling_{};
};

bool is_tuning();

// These three ask this thread's tuning, if it is in one.

/// Waits for the code.
built_code code_now(const sought_code& code);

/// The same, but gives nothing if it is not ready and the thread's recording can go on without it.
std::optional<built_code> code_if_needed(const sought_code& code);

jit::object_code keep_for(program_code& program, const built_code& code);

}  // namespace echelon::ECHELON_DETAIL
