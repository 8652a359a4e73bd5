#include <algorithm>
#include <array>
#include <echelon/jit/tune.hpp>
#include <iomanip>
#include <set>

#include "driver/driver.hpp"
#include "driver/stream_scope.hpp"
#include "jit/store/disk_store.hpp"
#include "jit/support/digest.hpp"
#include "launch/kernel_state.hpp"
#include "support/binary.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

using trials = std::vector<jit::trial<size_t>>;
using runner = std::function<void(size_t)>;

/// Notes the code and shape of each launch on this thread while it lives.
class launch_log final : public launch_observer {
 public:
  launch_log() : outer_(std::exchange(current_observer, this)) {}
  launch_log(const launch_log&) = delete;
  launch_log& operator=(const launch_log&) = delete;
  ~launch_log() { current_observer = outer_; }

  /// Kernels that echelon does not launch are the program's own, and change only with it.
  [[nodiscard]] std::string fingerprint() const {
    return seen_.empty() ? build_stamp(binary_of(nullptr)) : join(seen_, "\n");
  }

 private:
  void launching(kernel_state& kernel, const launch_request& request) override {
    seen_.insert(concat(kernel.fingerprint(), ' ', by(request.shape.block), ' ',
                        by(request.shape.cluster), ' ', request.shared_bytes));
  }

  launch_observer* outer_;
  std::set<std::string> seen_;
};

class stopwatch {
 public:
  explicit stopwatch(CUstream stream) : stream_(stream) {
    const stream_scope scope(stream);
    for (event& own : events_)
      require(driver().create_event(&own.handle, CU_EVENT_DEFAULT), "create an event");
  }

  /// Waits for the work, so a kernel's own failure is put down to this call.
  double milliseconds(const std::function<void()>& work) {
    record(events_[0]);
    work();
    record(events_[1]);
    require(driver().await_event(events_[1].handle), "run it");
    float elapsed = 0;
    require(driver().elapsed_time(&elapsed, events_[0].handle, events_[1].handle), "time it");
    return elapsed;
  }

 private:
  struct event {
    CUevent handle = nullptr;

    event() = default;
    event(const event&) = delete;
    event& operator=(const event&) = delete;
    ~event() {
      if (handle != nullptr) driver().destroy_event(handle);
    }
  };

  void record(const event& mark) const {
    const stream_scope scope(stream_);
    require(driver().record_event(mark.handle, stream_), "record an event");
  }

  CUstream stream_;
  std::array<event, 2> events_;
};

/// The time of one run, or nothing with the failure noted.
std::optional<double> attempt(stopwatch& watch, const runner& run, jit::trial<size_t>& trial) {
  try {
    return watch.milliseconds([&] { run(trial.candidate); });
  } catch (const error& failure) {
    trial.failure = *failure.what() == '\0' ? "it threw an error with no message" : failure.what();
    return {};
  }
}

/// Runs each candidate once, which compiles it. Returns a digest of all that was launched.
std::string warm(stopwatch& watch, const runner& run, trials& all,
                 const jit::tune_options& options) {
  digest_builder kernels;
  for (jit::trial<size_t>& trial : all) {
    {
      const launch_log log;
      kernels.add(attempt(watch, run, trial) ? log.fingerprint() : "failed");
    }
    if (options.progress)
      options.progress({trial.candidate + 1, all.size(), trial.label, trial.failure});
  }
  return kernels.finish();
}

/// In rounds, so that a drift of the clocks meets every candidate alike. Returns whether none
/// failed.
bool measure(stopwatch& watch, const runner& run, trials& all, int repeats) {
  std::vector<std::vector<double>> times(all.size());
  bool steady = true;
  for (int round = 0; round < repeats; ++round) {
    for (jit::trial<size_t>& trial : all) {
      if (!trial.failure.empty()) continue;
      const std::optional<double> time = attempt(watch, run, trial);
      steady = steady && time;
      times[trial.candidate].push_back(time.value_or(0));
    }
  }
  for (jit::trial<size_t>& trial : all) {
    std::vector<double>& own = times[trial.candidate];
    std::ranges::sort(own);
    if (trial.failure.empty())
      trial.milliseconds = (own[(own.size() - 1) / 2] + own[own.size() / 2]) / 2;
  }
  return steady;
}

record to_record(const std::string& kernels, const trials& all) {
  record fields{"tuning", kernels};
  for (const auto& trial : all) fields.push_back(concat(std::setprecision(17), trial.milliseconds));
  return fields;
}

bool recall(const record& fields, const std::string& kernels, trials& all) {
  if (fields.size() != 2 + all.size() || fields[0] != "tuning" || fields[1] != kernels)
    return false;
  trials recalled = all;
  for (auto& trial : recalled) {
    trial.milliseconds = read_number<double>(fields[2 + trial.candidate]).value_or(-1);
    if (!(trial.milliseconds >= 0)) return false;
  }
  all = std::move(recalled);
  return true;
}

}  // namespace

ranking rank_candidates(CUstream stream, std::string_view name,
                        const std::vector<std::string>& labels,
                        const std::vector<std::string>& identities, const runner& run,
                        const jit::tune_options& options) {
  const std::string refusal = concat("cannot tune ", std::quoted(name), ": ");
  if (labels.empty()) throw error(refusal + "there are no candidates");
  if (options.repeats < 1)
    throw error(concat(refusal, "repeats is ", options.repeats, ", but must be at least 1"));

  ranking result;
  trials& all = result.trials;
  for (const std::string& label : labels) all.push_back({all.size(), label, 0, ""});
  stopwatch watch(stream);
  const std::string kernels = warm(watch, run, all, options);

  const device_facts device = inspect_device(stream_scope(stream).device());
  const std::string key = digest_builder()
                              .add("tuning", device.name, concat(device.multiprocessors), name)
                              .add_all(identities)
                              .finish();
  const jit::cache_options cache = jit::get_cache_options();
  const bool remember = options.remember && cache.enabled;
  const disk_store disk(cache);
  result.remembered = remember && recall(disk.load(key).value_or(record()), kernels, all);
  const bool worth_keeping = !result.remembered && measure(watch, run, all, options.repeats);

  const auto ran = [](const jit::trial<size_t>& trial) { return trial.failure.empty(); };
  if (std::ranges::none_of(all, ran)) {
    std::string reasons;
    for (const auto& trial : all) reasons += concat('\n', trial.label, ": ", trial.failure);
    throw error(concat(refusal, "every candidate failed.", reasons));
  }
  if (remember && worth_keeping) disk.store(key, to_record(kernels, all));
  std::ranges::sort(all, {}, [&](const auto& trial) {
    return std::tuple(!ran(trial), trial.milliseconds, trial.candidate);
  });
  return result;
}

}  // namespace echelon::ECHELON_DETAIL
