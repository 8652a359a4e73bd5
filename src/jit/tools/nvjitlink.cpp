#include "jit/tools/nvjitlink.hpp"

#include <algorithm>
#include <array>
#include <echelon/jit/error.hpp>
#include <thread>

#include "jit/options/fields.hpp"
#include "jit/tools/installation.hpp"
#include "jit/tools/logs.hpp"
#include "jit/tools/status.hpp"
#include "support/joined.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// A refused cubin leaves nvJitLink locked against other threads for good. A worker has only one.
std::thread::id refusing_thread;

/// A fault between two inputs, such as two prototypes of one function, is only printed, and the
/// link succeeds. A worker's output can be read.
placement place_for(const link_job& job) {
  if (job.inputs.size() == 1) return {};
  return {placement::wish::worker, "link"};
}

class linker {
 public:
  linker(const link_job& job, const run_site& site)
      : job_(job), library_(loaded_nvjitlink(), place_for(job), site) {}
  linker(const linker&) = delete;
  linker& operator=(const linker&) = delete;

  ~linker() {
    library_.release("nvJitLinkDestroy", &handle_);
    // After a link with LTO-IR, nvJitLink crashes where it would print a fault.
    worker* const process = library_.process();
    if (process != nullptr && job_.inputs.size() > 1 && job_.options.link_time_optimization == true)
      process->interrupt();
  }

  artifact run() {
    if (library_.is_spoilt() && refusing_thread != std::this_thread::get_id()) {
      throw error(
          "cannot link on this thread: nvJitLink stays locked since it refused a cubin on another, "
          "and there is no worker process");
    }
    jit::linker_options options = job_.options;
    if (library_.shuns_own_cache(options.ptxas_options)) options.no_cache = true;
    const std::vector<std::string> flags = flags_for(options, jit::backend::nvjitlink);
    require(library_.call("nvJitLinkCreate", {&handle_, flags.size(), c_strings(flags)}),
            "with " + join(flags_for(job_.options, jit::backend::nvjitlink), " "));
    for (const auto& [type, code, forms, name, advice] : job_.inputs) {
      const std::string& bytes = code->bytes;
      const int status = library_.call(
          "nvJitLinkAddData", {handle_, nvjitlink_input(type), bytes,
                               bytes.size() + (type == jit::code_type::ptx ? 1 : 0), name});
      if (status != 0 && type == jit::code_type::cubin && library_.process() == nullptr) {
        library_.spoil();
        refusing_thread = std::this_thread::get_id();
      }
      // nvJitLinkComplete would report success after a failed add.
      require(status, name, advice);
    }
    const size_t count = job_.inputs.size();
    const std::string subject = concat(count, count == 1 ? " input" : " inputs");
    require(library_.call("nvJitLinkComplete", {handle_}), subject, job_.advice);
    std::string said = log();
    if (hides_link_error(said))
      refuse_link(concat("cannot link ", subject, ": they disagree about a symbol"), said);
    return {job_.options.ptx == true ? library_.read_text("nvJitLinkGetLinkedPtx", handle_)
                                     : library_.read("nvJitLinkGetLinkedCubin", handle_),
            std::move(said)};
  }

 private:
  [[nodiscard]] std::string log() const {
    std::string printed = library_.process() != nullptr ? library_.process()->take_output() : "";
    for (const char* mark : {"@E@", "@W@", "@I@", "@O@"}) printed = replace_all(printed, mark, "");
    return printed + library_.read_text("nvJitLinkGetErrorLog", handle_) +
           library_.read_text("nvJitLinkGetInfoLog", handle_);
  }

  void require(int status, const std::string& subject, const std::string& advice = "") const {
    if (status != 0)
      refuse_link(concat("cannot link ", subject, ": ", describe_linker(status), advice), log());
  }

  const link_job& job_;
  library library_;
  void* handle_ = nullptr;
};

const std::optional<tool>& installed() {
  static const lasting<std::optional<tool>> found(
      open_tool("nvJitLink", nvjitlink_places(loaded_toolkit()), "nvJitLinkVersion"));
  return *found;
}

}  // namespace

int nvjitlink_input(jit::code_type type) {
  constexpr std::array kinds{2, 1, 3, 4, 5, 0, 6};
  return kinds.at(static_cast<size_t>(type));
}

ECHELON_JOINED artifact call_nvjitlink(const link_job& job, const run_site& site) try {
  artifact made = linker(job, site).run();
  if (made.bytes.empty()) throw jit::link_error("nvJitLink made no code", made.log);
  return made;
} catch (const worker_lost& loss) {
  throw jit::link_error(concat("cannot link: ", loss.what()), "");
}

bool has_nvjitlink() { return installed().has_value(); }

const tool& loaded_nvjitlink() {
  if (const std::optional<tool>& found = installed()) return *found;
  throw error(concat("nvJitLink is not installed. It was looked for as ",
                     join(nvjitlink_places(loaded_toolkit()), ", "), ". With pip, install ",
                     pip_package("nvjitlink", loaded_toolkit().nvrtc.version.first)));
}

}  // namespace echelon::ECHELON_DETAIL
