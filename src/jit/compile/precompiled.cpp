#include "jit/compile/precompiled.hpp"

#include <echelon/jit/error.hpp>

#include "jit/compile/toolkit.hpp"
#include "jit/support/files.hpp"
#include "jit/support/recent_slots.hpp"
#include "jit/support/scratch.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

struct header_directory {
  fs::path path = scratch_path();
  /// Of the compile that made it. The trace of a later one lists only what is not in it.
  dependencies depends_on;

  header_directory() { fs::create_directory(path); }
  header_directory(const header_directory&) = delete;
  header_directory& operator=(const header_directory&) = delete;
  ~header_directory() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  [[nodiscard]] std::vector<std::string> flags() const {
    return {"--pch", "--pch-dir=" + path.string(), "--pch-messages=false", "--pch-verbose=false"};
  }
};

struct header_slot {
  std::mutex making;
  std::shared_ptr<const header_directory> ready;
};

artifact run_sharing(const nvrtc_job& job) {
  static recent_slots<header_slot> slots(4);  // each holds about 90 MB on disk
  const std::shared_ptr<header_slot> slot = slots.at(job.prefix_key());
  std::unique_lock lock(slot->making);
  if (const auto ready = slot->ready; ready && still_hold(ready->depends_on)) {
    lock.unlock();
    artifact made = run_nvrtc(job, true, ready->flags());  // traced, or the flags would not match
    made.depends_on = ready->depends_on;
    if (!still_hold(ready->depends_on)) made.depends_on.reset();
    return made;
  }
  const auto fresh = std::make_shared<header_directory>();
  artifact made = run_nvrtc(job, true, fresh->flags());
  fresh->depends_on = made.depends_on.value_or(dependencies());
  slot->ready = made.depends_on ? fresh : nullptr;
  return made;
}

}  // namespace

artifact run_nvrtc_precompiled(const nvrtc_job& job) {
  const toolkit& nvrtc = loaded_toolkit();
  if (std::pair(nvrtc.major, nvrtc.minor) < std::pair(12, 8)) return run_nvrtc(job, true);
  // With no room for the header, the compile is only slower.
  try {
    return run_sharing(job);
  } catch (const std::system_error&) {
    return run_nvrtc(job, true);
  } catch (const jit::compile_error& failure) {
    if (failure.log().find("PCH") == std::string::npos) throw;
    return run_nvrtc(job, true);
  }
}

}  // namespace echelon::ECHELON_DETAIL
