#pragma once

#include <atomic>
#include <echelon/error.hpp>
#include <echelon/launch/occupancy.hpp>
#include <memory>
#include <mutex>
#include <vector>

#include "launch/diagnosis.hpp"
#include "launch/function_cache.hpp"
#include "support/append_only_map.hpp"

namespace echelon::ECHELON_DETAIL {

/// What a kernel is known to launch with. The limits only rise, and are read without a lock.
class allowance {
 public:
  struct limits {
    u32 threads = 0;  // 0 until the kernel is inspected
    u32 shared_bytes = 0;
    u32 cluster = 0;  // 0 for code built below sm_90
  };

  [[nodiscard]] limits get() const {
    return {threads_.load(std::memory_order_acquire), shared_bytes_.load(std::memory_order_acquire),
            cluster_.load(std::memory_order_acquire)};
  }

  /// Writers hold the kernel's lock.
  void raise(limits to) {
    const limits now = get();
    cluster_ = std::max(now.cluster, to.cluster);
    shared_bytes_ = std::max(now.shared_bytes, to.shared_bytes);
    threads_ = std::max(now.threads, to.threads);
  }

 private:
  std::atomic<u32> threads_{0};
  std::atomic<u32> shared_bytes_{0};
  std::atomic<u32> cluster_{0};
};

/// A kernel as loaded on the current context's device.
struct inspection {
  CUkernel handle = nullptr;
  CUfunction function = nullptr;
  CUdevice ordinal = 0;
  kernel_facts kernel;
  device_facts device;
};

/// All that decides how many elements of a kernel's grid run at once.
struct grid_element {
  unsigned long long context;
  coordinates<u64> blocks;
  coordinates<u64> cluster;
  coordinates<u64> block;
  u64 shared_bytes;
  std::optional<int> carveout;

  bool operator==(const grid_element&) const = default;
};

/// A launch that the driver refuses invalidates an open stream capture, and the driver accepts
/// clusters on code that cannot use them. So the first launch that asks for more than any before it
/// is checked and opted in beforehand; later ones only compare three numbers.
class kernel_state {
 public:
  explicit kernel_state(bool dropped_at_run_time = false) : can_be_dropped(dropped_at_run_time) {}
  kernel_state(const kernel_state&) = delete;
  kernel_state& operator=(const kernel_state&) = delete;
  virtual ~kernel_state() = default;

  /// Whether it has an `owner`.
  const bool can_be_dropped;

  /// The name that errors use.
  virtual std::string name() = 0;

  /// A text that changes whenever the kernel's code does.
  virtual std::string fingerprint() = 0;

  /// For run-time code, one that changes with its source, also where the code does not.
  virtual std::string recipe() { return ""; }

  /// What keeps this state and its code alive. Null for a kernel that the program was built with.
  virtual std::shared_ptr<const void> owner() { return nullptr; }

  /// How the driver is to be given a request.
  struct admission {
    bool can_overlap;  // the code on the stream's device was built for sm_90 or later
    launch_shape shape;
  };

  /// What all devices are known to allow. A request that this `covers`, and that `is_ordinary`,
  /// needs no `admit`.
  [[nodiscard]] allowance::limits known_everywhere() const { return everywhere_.get(); }

  static bool covers(allowance::limits known, const launch_request& request) {
    return elements(request.shape.block) <= known.threads &&
           request.shared_bytes <= known.shared_bytes &&
           elements(request.shape.cluster) * u64{request.shape.clustered} <= known.cluster;
  }

  /// Throws unless `request` can launch.
  admission admit(const launch_request& request);

  /// The stream's context is current for this and the next three.
  inspection load_on(CUdevice device);

  /// Asks the driver afresh, opts in, and throws if the request has a fault. `code` is that of the
  /// exception.
  inspection inspect(const launch_request& request, CUdevice device,
                     CUresult code = CUDA_ERROR_INVALID_VALUE);

  occupancy_report occupancy(const launch_request& request, CUdevice device);

  /// Throws the cause of the driver's `refusal` of a request, unless `retry` succeeds once the
  /// limits are raised again, which the program may have lowered.
  template <class Retry>
  void mend(const launch_request& request, CUdevice device, CUresult refusal, Retry retry) {
    const inspection found = naming_failures([&] { return inspect(request, device, refusal); });
    if (retry() != CUDA_SUCCESS) refuse_as_driver(request, refusal, found.kernel.may_declare_block);
  }

  // These two are valid once the kernel is loaded.
  [[nodiscard]] CUkernel handle() const { return handle_; }
  [[nodiscard]] bool declares_cluster() const { return declares_cluster_; }

  function_cache& functions() { return functions_; }
  auto& resident_grids() { return resident_grids_; }

  /// Throws `launch_error`, or `cuda_error` if `code` is that of an earlier fault on the device.
  [[noreturn]] void refuse(const std::string& cause, int code = CUDA_ERROR_INVALID_VALUE);

  /// For a refusal by the driver whose cause `inspect` does not find.
  [[noreturn]] void refuse_as_driver(const launch_request& request, CUresult status,
                                     bool may_declare_block = false);

  /// Runs `step`, and gives any failure of the driver in it the kernel's name.
  template <class Step>
  auto naming_failures(Step step) {
    try {
      return step();
    } catch (const launch_error&) {
      throw;
    } catch (const cuda_error& failure) {
      refuse(failure.what(), failure.code());
    }
  }

 private:
  /// Finds the kernel's handle, which belongs to no context.
  virtual CUresult load(CUkernel* kernel) = 0;

  virtual std::string explain_load(CUresult status, const device_facts& device) {
    return explain_load_failure(status, device);
  }

  /// The oldest architecture that a part of the code was written for, if the driver cannot see it.
  virtual std::optional<int> written_for() { return {}; }

  allowance& allowance_on(CUdevice device);
  void record(const launch_request& request, const inspection& found, CUdevice device);

  allowance everywhere_;  // the least of all devices, so that most launches need not ask for theirs
  std::atomic<CUkernel> handle_{nullptr};
  function_cache functions_;
  append_only_map<grid_element, u32, 2> resident_grids_;
  std::atomic<bool> declares_cluster_{false};
  std::once_flag counted_;
  std::vector<allowance> devices_;
  std::recursive_mutex raising_;
};

class tuning_code;

/// While one is set, it hears of each kernel that this thread launches.
struct launch_observer {
  /// `arguments` end in a null.
  virtual void launching(kernel_state& kernel, const launch_request& request, void** arguments) = 0;

  /// The run-time code of the tuning that this thread is in. Else null.
  virtual tuning_code* code_of_tuning() { return nullptr; }

  /// Whether this is a recording that may name code which is not ready, and is then not launched.
  [[nodiscard]] virtual bool is_tentative() const { return false; }

  /// A copy on a stream is about to read these bytes, which are pageable but never change.
  virtual void copying_from(const std::shared_ptr<const std::string>& /*bytes*/) {}

  /// Why no work may go to `stream` now, as a sentence about that work. Else null.
  virtual const char* objection_to(CUstream /*stream*/) { return nullptr; }

 protected:
  ~launch_observer() = default;
};

extern constinit thread_local launch_observer* current_observer;

}  // namespace echelon::ECHELON_DETAIL
