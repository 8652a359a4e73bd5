#pragma once

#include <cstddef>
#include <echelon/error.hpp>
#include <string>

namespace echelon::jit {

/// The compiler refused a source. The message says what was being compiled, then gives the log.
class [[gnu::visibility("default")]] compile_error : public error {
 public:
  /// `what()` gives `summary`, a line end and `log`.
  compile_error(const std::string& summary, const std::string& log)
      : error(summary + '\n' + log), log_start_(summary.size() + 1) {}

  /// What the tool printed.
  [[nodiscard]] std::string log() const { return what() + log_start_; }

 private:
  std::size_t log_start_;
};

/// The linker refused its inputs.
class [[gnu::visibility("default")]] link_error : public compile_error {
 public:
  using compile_error::compile_error;
};

}  // namespace echelon::jit
