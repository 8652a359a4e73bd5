#pragma once

// What the examples and the tests need beside echelon: device memory, and a way to say "no GPU".

#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace common {

/// The exit status of a program that had no GPU to run on.
inline constexpr int skipped = 4;

/// The major compute capability of the GPU in use, or 0 if there is none.
inline int gpu_generation() {
  int device = 0;
  int major = 0;
  if (cudaGetDevice(&device) != cudaSuccess) {
    static_cast<void>(cudaGetLastError());
    return 0;
  }
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
  return major;
}

inline bool gpu_required() {
  const char* setting = std::getenv("ECHELON_REQUIRE_GPU");
  return setting != nullptr && std::string_view(setting) == "1";
}

/// Says that nothing ran, and returns the exit status for that.
inline int no_gpu(const char* needed = "GPU") {
  if (gpu_required()) {
    std::printf("There is no %s here, but ECHELON_REQUIRE_GPU is 1.\n", needed);
    return EXIT_FAILURE;
  }
  std::printf("There is no %s here, so nothing was launched.\n", needed);
  return skipped;
}

/// For a demo, what it showed before the launch is a result too.
inline int no_gpu_in_demo() { return no_gpu() == skipped ? EXIT_SUCCESS : EXIT_FAILURE; }

inline int verdict(const char* name, bool correct) {
  std::printf("%s: %s\n", name, correct ? "correct" : "WRONG");
  return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}

inline int failure(const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}

template <class T>
class device_array {
 public:
  explicit device_array(const std::vector<T>& values) : size_(values.size()) {
    void* memory = nullptr;
    succeed(cudaMalloc(&memory, bytes()));
    memory_.reset(static_cast<T*>(memory));
    succeed(cudaMemcpy(memory, values.data(), bytes(), cudaMemcpyDefault));
    succeed(cudaDeviceSynchronize());
  }

  /// Zeroed.
  explicit device_array(std::size_t size) : device_array(std::vector<T>(size)) {}

  [[nodiscard]] T* data() const { return memory_.get(); }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Waits for all streams first.
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size_);
    succeed(cudaDeviceSynchronize());
    succeed(cudaMemcpy(values.data(), data(), bytes(), cudaMemcpyDefault));
    return values;
  }

 private:
  struct release {
    void operator()(T* memory) const { cudaFree(memory); }
  };

  static void succeed(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
  }

  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

  std::size_t size_;
  std::unique_ptr<T, release> memory_;
};

/// `size` values below `limit` that follow no short pattern.
template <class T>
std::vector<T> sample(std::size_t size, unsigned limit) {
  std::vector<T> values(size);
  for (std::size_t i = 0; i < size; ++i) values[i] = static_cast<T>((i * 2654435761U >> 7) % limit);
  return values;
}

}  // namespace common
