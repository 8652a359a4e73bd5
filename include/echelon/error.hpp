#pragma once

#include <stdexcept>

namespace echelon {

/// The base of everything echelon throws. Errors are caught across shared libraries and releases.
class [[gnu::visibility("default")]] error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call into a CUDA library failed.
class [[gnu::visibility("default")]] cuda_error : public error {
 public:
  /// `what()` gives `message`, and `code()` gives `code`.
  cuda_error(const std::string& message, int code) : error(message), code_(code) {}

  /// The value of the library's status type: a `cudaError_t`, a `CUresult` and so on.
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

/// A launch was refused and nothing ran. `code()` is the driver's `CUresult`, or
/// `CUDA_ERROR_INVALID_VALUE` where echelon did not have to ask the driver.
class [[gnu::visibility("default")]] launch_error : public cuda_error {
 public:
  using cuda_error::cuda_error;
};

}  // namespace echelon
