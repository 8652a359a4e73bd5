#pragma once

#include <stdexcept>

namespace echelon {

/// The base of everything echelon throws. Errors are caught across shared libraries and releases.
class [[gnu::visibility("default")]] error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A CUDA library, each of which has a status type of its own.
enum class cuda_api : unsigned char {
  driver,     ///< `CUresult`
  runtime,    ///< `cudaError_t`
  nvrtc,      ///< `nvrtcResult`
  nvjitlink,  ///< `nvJitLinkResult`
};

/// A call into a CUDA library failed.
class [[gnu::visibility("default")]] cuda_error : public error {
 public:
  /// `what()` gives `message`, `code()` gives `code`, and `api()` gives `api`.
  cuda_error(const std::string& message, int code, cuda_api api = cuda_api::driver)
      : error(message), code_(code), api_(api) {}

  /// A value of the status type of `api()`.
  [[nodiscard]] int code() const noexcept { return code_; }

  /// The library whose status `code()` is.
  [[nodiscard]] cuda_api api() const noexcept { return api_; }

 private:
  int code_;
  cuda_api api_;
};

/// A launch was refused and nothing ran. `code()` is the driver's `CUresult`, or
/// `CUDA_ERROR_INVALID_VALUE` where echelon did not have to ask the driver.
///
/// The message names the kernel, the quantity, its value, the limit and the way out, in every build
/// type. Where echelon finds no cause, it has the driver's own error.
class [[gnu::visibility("default")]] launch_error : public cuda_error {
 public:
  using cuda_error::cuda_error;
};

}  // namespace echelon
