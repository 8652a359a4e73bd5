#include "jit/tools/library.hpp"

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <atomic>

#include "driver/runtimes.hpp"
#include "jit/support/digest.hpp"
#include "support/binary.hpp"
#include "support/joined.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Whether `exit` may have destroyed a static of a tool.
std::atomic<bool> is_exiting;

/// Any use may have made statics, and this handler runs just before their destructors.
void note_use_of_tool() {
  std::atexit([] { is_exiting = true; });
}

void begin_job(worker& process, const tool& wanted, const run_site& site) {
  const char* const temporary = std::getenv("TMPDIR");
  const int refusal = process.call(
      "begin_job",
      {site.directory.native(), std::string(temporary == nullptr ? P_tmpdir : temporary),
       wanted.file.native(), wanted.companion.native(), wanted.start, wanted.start.size()});
  if (refusal != 0) throw std::runtime_error(std::string(trim(process.take_output())));
}

}  // namespace

tool::tool(const char* product, int major, int minor, const void* inside)
    : name(concat(product, ' ', major, '.', minor)), version(major, minor) {
  std::error_code ignored;
  file = fs::weakly_canonical(binary_of(inside), ignored);
  const std::string_view build = note_of(inside, ELF_NOTE_GNU, NT_GNU_BUILD_ID);
  identity = name + ' ' + (build.empty() ? build_stamp(file) : digest(build));
  if (Dl_info loaded{}; dladdr(inside, &loaded) != 0)
    start.assign(static_cast<const char*>(loaded.dli_fbase), 1024);
}

ECHELON_JOINED std::optional<tool> open_tool(const char* product,
                                             const std::vector<fs::path>& files,
                                             const char* version) {
  for (const fs::path& file : files) {
    void* const handle = dlopen(file.c_str(), RTLD_NOW);
    void* const report = handle == nullptr ? nullptr : dlsym(handle, version);
    int major = 0;
    int minor = 0;
    if (report == nullptr || reinterpret_cast<int (*)(int*, int*)>(report)(&major, &minor) != 0)
      continue;
    tool opened(product, major, minor, report);
    opened.handle = handle;
    note_use_of_tool();
    return opened;
  }
  return {};
}

ECHELON_JOINED library::library(const tool& original, const placement& wanted, const run_site& site)
    : tool_(original), own_(original.own->in_use, std::defer_lock) {
  if (!is_exiting) {
    if (wanted.in == placement::wish::program) own_.lock();
    const bool may_stay = wanted.in == placement::wish::either && !site.is_parallel;
    if (own_.owns_lock() || (may_stay && own_.try_lock())) {
      if (!is_spoilt()) return;
      own_.unlock();
    }
  }
  worker_ = lease_worker(wanted.purpose, wanted.header_key, site,
                         [&](worker& process) { begin_job(process, tool_, site); });
  if (worker_) return;
  if (is_exiting)
    throw error(concat(tool_.name, " needs a worker process once the program exits, but has none"));
  own_.lock();
}

ECHELON_JOINED library::~library() {
  if (!worker_) note_use_of_tool();
}

int library::call(const tool_function& function, tool_arguments arguments) const {
  if (worker_) return worker_->call(function.name, arguments);
  void* const address =
      function.linked != nullptr ? function.linked : dlsym(tool_.handle, function.name);
  if (address == nullptr) throw error(concat(tool_.name, " lacks ", function.name));
  std::uint64_t words[most_arguments] = {};
  std::ranges::transform(arguments, words, &tool_argument::word);
  return call_with_words(address, words);
}

void library::release(const tool_function& function, void** handle) const noexcept try {
  if (*handle != nullptr) call(function, {handle});
} catch (const std::exception&) {
  *handle = nullptr;  // it went with its worker
}

std::string library::read(const tool_function& sizer, const tool_function& getter,
                          void* handle) const {
  size_t size = 0;
  if (handle == nullptr || call(sizer, {handle, &size}) != 0 || size == 0) return "";
  std::string bytes(size, '\0');
  if (const int status = call(getter, {handle, &bytes}); status != 0)
    throw error(concat(getter.name, " failed with status ", status));
  return bytes;
}

std::string library::read(const std::string& getter, void* handle) const {
  return read((getter + "Size").c_str(), getter.c_str(), handle);
}

std::string library::read_text(const std::string& getter, void* handle) const {
  const std::string text = read(getter, handle);
  return text.substr(0, text.find('\0'));
}

bool library::shuns_own_cache(const std::vector<std::string>& assembler_options) const {
  return tool_.version >= std::pair(12, 9) && (worker_ || !assembler_options.empty());
}

void library::spoil() const {
  if (!worker_) tool_.own->is_spoilt = true;
}

}  // namespace echelon::ECHELON_DETAIL
