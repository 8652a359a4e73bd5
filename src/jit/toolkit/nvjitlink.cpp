#include "jit/toolkit/nvjitlink.hpp"

#include <algorithm>
#include <array>
#include <echelon/jit/error.hpp>
#include <mutex>
#include <shared_mutex>

#include "jit/options/fields.hpp"
#include "jit/support/lasting.hpp"
#include "jit/toolkit/status.hpp"
#include "support/joined.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

// Each refused cubin leaves nvJitLink locked against other threads for good. So a link that has a
// cubin runs alone, and the links after a refusal use a new copy.
unsigned refused_cubins = 0;
std::shared_mutex linking;
/// Held while waiting, so that a stream of shared links cannot keep one out that must run alone.
std::mutex link_queue;

#define NVJITLINK(function) library_.find(function, #function)

class linker {
 public:
  explicit linker(const link_job& job) : job_(job) {}
  linker(const linker&) = delete;
  linker& operator=(const linker&) = delete;
  ~linker() {
    if (handle_ != nullptr) destroy_(&handle_);
  }

  artifact run() {
    constexpr std::array kinds{NVJITLINK_INPUT_PTX, NVJITLINK_INPUT_CUBIN, NVJITLINK_INPUT_LTOIR,
                               NVJITLINK_INPUT_FATBIN, NVJITLINK_INPUT_OBJECT};
    const std::vector<std::string> flags = flags_for(job_.options, jit::backend::nvjitlink);
    require(NVJITLINK(nvJitLinkCreate)(&handle_, static_cast<u32>(flags.size()),
                                       c_strings(flags).data()),
            "with " + join(flags, " "));
    for (const auto& [type, bytes, name, advice] : job_.inputs) {
      const nvJitLinkResult status = NVJITLINK(nvJitLinkAddData)(
          handle_, kinds.at(static_cast<size_t>(type)), bytes.c_str(),
          bytes.size() + (type == jit::code_type::ptx ? 1 : 0), name.c_str());
      if (status != NVJITLINK_SUCCESS && type == jit::code_type::cubin) ++refused_cubins;
      // nvJitLinkComplete would report success after a failed add.
      require(status, name, advice);
    }
    const size_t count = job_.inputs.size();
    require(NVJITLINK(nvJitLinkComplete)(handle_), concat(count, count == 1 ? " input" : " inputs"),
            job_.advice);
    return {job_.options.ptx == true
                ? read(NVJITLINK(nvJitLinkGetLinkedPtxSize), NVJITLINK(nvJitLinkGetLinkedPtx))
                : read(NVJITLINK(nvJitLinkGetLinkedCubinSize), NVJITLINK(nvJitLinkGetLinkedCubin)),
            log()};
  }

 private:
  /// Empty if there is none. A text comes without its NUL.
  template <class Byte>
  std::string read(nvJitLinkResult (*get_size)(nvJitLinkHandle, size_t*),
                   nvJitLinkResult (*get_bytes)(nvJitLinkHandle, Byte*)) const {
    size_t size = 0;
    if (handle_ == nullptr || get_size(handle_, &size) != NVJITLINK_SUCCESS) return "";
    std::string bytes(size + 1, '\0');
    if (size > 0) ECHELON_TRY(get_bytes(handle_, bytes.data()));
    bytes.resize(std::is_void_v<Byte> ? size : bytes.find('\0'));
    return bytes;
  }

  [[nodiscard]] std::string log() const {
    return read(NVJITLINK(nvJitLinkGetErrorLogSize), NVJITLINK(nvJitLinkGetErrorLog)) +
           read(NVJITLINK(nvJitLinkGetInfoLogSize), NVJITLINK(nvJitLinkGetInfoLog));
  }

  void require(nvJitLinkResult status, const std::string& subject,
               const std::string& advice = "") const {
    if (status != NVJITLINK_SUCCESS)
      throw jit::link_error(concat("cannot link ", subject, ": ", describe(status), advice), log());
  }

  const link_job& job_;
  library library_{loaded_linker(), refused_cubins == 0 ? "" : std::to_string(refused_cubins)};
  decltype(&nvJitLinkDestroy) destroy_ = NVJITLINK(nvJitLinkDestroy);
  nvJitLinkHandle handle_ = nullptr;
};

#undef NVJITLINK

tool inspect_linker() {
  unsigned major = 0;
  unsigned minor = 0;
  ECHELON_TRY(nvJitLinkVersion(&major, &minor));
  return {"nvJitLink", static_cast<int>(major), static_cast<int>(minor),
          reinterpret_cast<const void*>(&nvJitLinkVersion)};
}

}  // namespace

ECHELON_JOINED artifact call_nvjitlink(const link_job& job) {
  std::unique_lock alone(linking, std::defer_lock);
  std::shared_lock beside_others(linking, std::defer_lock);
  if (const std::scoped_lock turn(link_queue);
      std::ranges::count(job.inputs, jit::code_type::cubin, &link_job::input::type) > 0) {
    alone.lock();
  } else {
    beside_others.lock();
  }
  linker running(job);
  artifact made = running.run();
  if (made.bytes.empty()) throw jit::link_error("nvJitLink made no code", made.log);
  return made;
}

const tool& loaded_linker() {
  static const lasting<tool> found(inspect_linker());
  return *found;
}

}  // namespace echelon::ECHELON_DETAIL
