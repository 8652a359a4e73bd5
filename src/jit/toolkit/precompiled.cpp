#include "jit/toolkit/precompiled.hpp"

#include <fcntl.h>

#include "jit/support/recent_slots.hpp"
#include "jit/toolkit/installation.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// The file has no name, so it goes with the process, and nothing else can remove it.
struct header_slot {
  std::mutex making;
  std::optional<descriptor> file;
  bool is_prevented = false;
};

/// Each holds about 90 MB of the temporary folder.
using header_slots = recent_slots<header_slot, 4>;

/// To make or use a precompiled header, NVRTC maps a file of its own there.
bool has_temporary_room() {
  std::error_code missing;
  const fs::space_info space = fs::space(fs::temp_directory_path(missing), missing);
  return !missing && space.available > (std::uintmax_t{512} << 20);
}

jit::program_options quietly(jit::program_options options) {
  options.pch_messages = options.pch_verbose = false;
  // That a header could not be made, or no longer fits NVRTC's heap.
  options.diag_suppress.insert(options.diag_suppress.end(), {639, 20282, 20283});
  return options;
}

/// Nothing if the temporary folder may be to blame for a failure.
std::optional<compile_outcome> make_header(const compile_job& job, header_slot& slot) {
  const scratch_folder folder;
  if (folder.path.empty()) return {};
  jit::program_options options = quietly(job.options);
  const fs::path path = folder.path / "header";
  options.create_pch = path;
  compile_outcome outcome = call_nvrtc(job, options);
  if (const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC); file >= 0) slot.file.emplace(file);
  slot.is_prevented = outcome.precompiled == compile_outcome::header::prevented;
  if (outcome.precompiled == compile_outcome::header::outgrew_heap)
    header_slots::instance().clear();
  if (outcome.status != NVRTC_SUCCESS && !slot.file && !slot.is_prevented) return {};
  return outcome;
}

std::optional<compile_outcome> use_header(const compile_job& job, const descriptor& file) {
  jit::program_options options = quietly(job.options);
  options.use_pch = concat("/proc/self/fd/", file.get());
  compile_outcome outcome = call_nvrtc(job, options);
  if (outcome.status == NVRTC_SUCCESS) return outcome;
  // An empty source tells in a moment whether the fault is the source's.
  options.pre_include.clear();
  const bool is_usable =
      call_nvrtc({{"empty", "", {}, {}}, {}, {}, job.type, ""}, options).status == NVRTC_SUCCESS;
  return is_usable ? std::optional(std::move(outcome)) : std::nullopt;
}

std::optional<compile_outcome> run_sharing(const compile_job& job) {
  const std::shared_ptr<header_slot> slot = header_slots::instance().at(job.header_key);
  std::unique_lock lock(slot->making);
  if (slot->is_prevented) return {};
  if (!slot->file) return make_header(job, *slot);
  const descriptor& file = *slot->file;
  lock.unlock();
  return use_header(job, file);
}

}  // namespace

compile_outcome run_job(const compile_job& job) {
  jit::program_options options = job.options;
  if (options.pch == true && !options.pch_dir) {
    // NVRTC would write to the working directory.
    static const scratch_folder folder;
    options.pch = !is_exiting() && has_temporary_room() && access(folder.path.c_str(), W_OK) == 0;
    if (options.pch == true) options.pch_dir = folder.path;
  }
  if (!job.header_key.empty() && loaded_toolkit().nvrtc.version >= std::pair(12, 8) &&
      !is_exiting() && has_temporary_room()) {
    if (std::optional<compile_outcome> outcome = run_sharing(job)) return std::move(*outcome);
  }
  return call_nvrtc(job, options);
}

}  // namespace echelon::ECHELON_DETAIL
