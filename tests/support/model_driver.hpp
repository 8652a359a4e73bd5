#pragma once

#include <cuda.h>

#include <future>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

/// Stands in for the driver while it lives, so that the launch path runs with no GPU. It has two
/// devices like an H100, and refuses what the real driver was seen to refuse.
struct model_driver {
  static constexpr int devices = 2;
  static constexpr int multiprocessors = 132;
  static constexpr int most_shared = 232448;
  static constexpr std::size_t l2_bytes = 50 << 20;

  struct launch_record {
    CUlaunchConfig config;
    std::vector<CUlaunchAttribute> attributes;
    std::vector<std::string> arguments;  // the bytes of each
    int device;
    bool by_function;  // and not by the kernel's own handle

    [[nodiscard]] const CUlaunchAttributeValue* find(CUlaunchAttributeID id) const;
  };

  model_driver();
  model_driver(const model_driver&) = delete;
  model_driver& operator=(const model_driver&) = delete;
  ~model_driver();

  static CUstream stream_on(int device);
  /// A second one on the first device, which has a clock of its own.
  static CUstream side_stream();
  static CUcontext context_of(int device);
  static inline thread_local CUcontext current_context = nullptr;
  static inline thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

  /// The host takes this long, which a stream sees unless a host function holds it.
  void idle(double time);
  /// As `cudaStreamSynchronize` does.
  CUresult wait();

  // What it answers. Every kernel has the same attributes.
  std::map<CUfunction_attribute, int> kernel;
  std::vector<int> architectures{90, 90};
  std::vector<std::size_t> parameter_sizes;
  CUresult load_status = CUDA_SUCCESS;
  CUresult launch_status = CUDA_SUCCESS;
  /// What waiting for the device gives.
  CUresult fault = CUDA_SUCCESS;
  int driver_version = CUDA_VERSION;
  /// Fewer than the device has make the second device's context a green one.
  int second_context_multiprocessors = multiprocessors;
  /// On a multiprocessor. Fewer stand for a kernel with many barriers.
  unsigned most_blocks = 32;
  /// As for a kernel with __block_size__.
  bool grid_counts_clusters = false;
  /// Whether a kernel is known only to the runtime of the binary that holds it.
  bool separate_runtimes = false;
  /// Each gives the contexts new IDs at the same addresses.
  int resets = 0;
  /// The time that a launch takes, in milliseconds, by the x extent of its block.
  std::map<unsigned, float> milliseconds;

  /// The bytes of each variable, by its library and symbol. One that is asked for has 256.
  std::map<std::pair<CUlibrary, std::string>, std::string> variables;

  // What it was asked.
  bool recording = true;
  std::vector<launch_record> launches;
  std::vector<int> shared_limits[devices];  // each value that was set, in order
  bool large_clusters[devices]{};
  int other_calls = 0;  // beside launches, and asking for a context's ID or a stream's context
  int kernel_lookups = 0;
  int function_lookups = 0;
  int parameters_refused = 0;
  std::set<CUlibrary> loaded_libraries;
  int unloaded_libraries = 0;
  CUlibrary library_of_last_kernel = nullptr;
  bool ended_a_capture = false;  // if there had been one
  double clock = 0;
  double side_clock = 0;
  std::vector<std::size_t> fills;
  int allocations = 0;
  std::vector<std::future<void>> host_functions;
  std::mutex mutex;
};

/// A function that the model takes for a kernel. echelon remembers each kernel for the life of the
/// process, so every test needs its own `Id`.
template <int Id, class... Params>
void model_kernel(Params...) {}
