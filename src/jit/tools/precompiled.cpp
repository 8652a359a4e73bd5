#include "jit/tools/precompiled.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include "jit/support/recent.hpp"
#include "jit/tools/installation.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

struct own_header : kept_header {
  std::optional<descriptor> file;
};

/// The program's NVRTC has four, and a worker one. Each holds about 90 MB of the temporary folder.
recent<own_header>& own_headers() {
  static const lasting<recent<own_header>> headers(4U);
  static const ending<recent<own_header>> at_end{*headers};
  return *headers;
}

/// To make or use a precompiled header, NVRTC maps a file of its own there.
bool has_temporary_room() {
  std::error_code missing;
  const fs::space_info space = fs::space(fs::temp_directory_path(missing), missing);
  rlimit file_size{};
  getrlimit(RLIMIT_FSIZE, &file_size);
  return !missing && std::min<std::uintmax_t>(space.available, file_size.rlim_cur) > 512U << 20;
}

jit::program_options quietly(jit::program_options options) {
  options.pch_messages = options.pch_verbose = false;
  // That a header could not be made, or no longer fits NVRTC's heap.
  options.diag_suppress.insert(options.diag_suppress.end(), {639, 20282, 20283});
  return options;
}

/// Compiles through the precompiled header that an instance of NVRTC has for the call.
class header_sharing {
 public:
  header_sharing(const library& nvrtc, const nvrtc_call& call)
      : nvrtc_(nvrtc),
        call_(call),
        process_(nvrtc.process()),
        own_(process_ == nullptr
                 ? own_headers().keep(call.header_key, std::make_shared<own_header>())
                 : nullptr),
        header_(process_ == nullptr ? *own_ : process_->header) {
    if (header_.key != call.header_key) header_ = {call.header_key};
  }

  /// Nothing if there can be no header, or if it may be to blame for a failure.
  std::optional<compile_outcome> run() {
    if (header_.is_prevented) return {};
    return header_.path.empty() ? make() : use();
  }

 private:
  std::optional<compile_outcome> make() {
    // NVRTC writes only to a path that it can first remove.
    const scratch_folder folder;
    if (folder.path.empty()) return {};
    if (process_ != nullptr) process_->call("remove_at_end", {folder.path.native()});
    jit::program_options options = quietly(call_.options);
    const std::string path = folder.path / "header";
    options.create_pch = path;
    compile_outcome outcome = call_nvrtc(nvrtc_, call_, options);
    const int file = process_ != nullptr
                         ? process_->call("keep_file", {path})
                         : own_->file.emplace(open(path.c_str(), O_RDONLY | O_CLOEXEC)).get();
    if (file >= 0) header_.path = concat("/proc/self/fd/", file);
    header_.is_prevented = outcome.precompiled == compile_outcome::header::prevented;
    if (outcome.precompiled == compile_outcome::header::outgrew_heap && process_ == nullptr)
      own_headers().end();
    if (outcome.status != NVRTC_SUCCESS && file < 0 && !header_.is_prevented) return {};
    return outcome;
  }

  [[nodiscard]] std::optional<compile_outcome> use() const {
    jit::program_options options = quietly(call_.options);
    options.use_pch = header_.path;
    compile_outcome outcome = call_nvrtc(nvrtc_, call_, options);
    if (outcome.status == NVRTC_SUCCESS) return outcome;
    // An empty source tells in a moment whether the fault is the source's.
    options.pre_include.clear();
    nvrtc_call empty = call_;
    empty.text = {"empty", "", {}, {}};
    empty.expressions.clear();
    empty.drops_constants = false;
    const bool is_usable = call_nvrtc(nvrtc_, empty, options).status == NVRTC_SUCCESS;
    return is_usable ? std::optional(std::move(outcome)) : std::nullopt;
  }

  const library& nvrtc_;
  const nvrtc_call& call_;
  worker* process_;
  std::shared_ptr<own_header> own_;
  kept_header& header_;
};

}  // namespace

compile_outcome call_with_header(const nvrtc_call& call, const run_site& site) {
  const library nvrtc(loaded_toolkit().nvrtc, place_of(call), site);
  jit::program_options options = call.options;
  if (options.pch == true && !options.pch_dir) {
    // NVRTC would write to the working directory.
    static const scratch_folder folder;
    options.pch = nvrtc.process() == nullptr && has_temporary_room() &&
                  access(folder.path.c_str(), W_OK) == 0;
    if (options.pch == true) options.pch_dir = folder.path;
  }
  if (!call.header_key.empty() && loaded_toolkit().nvrtc.version >= std::pair(12, 8) &&
      has_temporary_room()) {
    if (std::optional<compile_outcome> outcome = header_sharing(nvrtc, call).run())
      return std::move(*outcome);
  }
  return call_nvrtc(nvrtc, call, options);
}

}  // namespace echelon::ECHELON_DETAIL
