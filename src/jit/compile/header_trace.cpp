#include "jit/compile/header_trace.hpp"

#include <sys/mman.h>

#include <iomanip>
#include <set>

#include "jit/support/scratch.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

header_trace::header_trace()
    : memory_(memfd_create("echelon-trace", MFD_CLOEXEC)), name_(scratch_path()) {
  const fs::path file = concat("/proc/self/fd/", memory_.get());
  if (access(file.c_str(), W_OK) != 0) throw_errno(file);
  fs::create_symlink(file, name_ + ".json");
}

header_trace::~header_trace() { unlink((name_ + ".json").c_str()); }

std::optional<std::vector<std::string>> header_trace::headers() const {
  return headers_in_trace(read_file(name_ + ".json").value_or(""));
}

// Each is an event {"args":{"detail":"<path>"},...,"name":"Processing Header File",...}.
std::optional<std::vector<std::string>> headers_in_trace(std::string_view json) {
  constexpr std::string_view event = R"("Processing Header File")";
  constexpr std::string_view detail = R"("detail")";
  std::set<std::string> paths;
  for (std::size_t at = json.find(event); at != std::string_view::npos;
       at = json.find(event, at + 1)) {
    const std::size_t key = json.rfind(detail, at);
    if (key == std::string_view::npos) return {};
    const std::size_t value = json.find('"', key + detail.size());
    std::string path;
    // A control character in a path comes out wrong here, and the result is then not cached.
    std::istringstream(std::string(json.substr(value, at - value))) >> std::quoted(path);
    paths.insert(path);
  }
  if (paths.empty()) return {};  // NVRTC's own built-in header is always read
  return std::vector(paths.begin(), paths.end());
}

}  // namespace echelon::ECHELON_DETAIL
