#include "jit/support/files.hpp"

#include <fcntl.h>

#include <echelon/error.hpp>
#include <fstream>

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

std::optional<std::string> read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  return file ? std::optional(concat(file.rdbuf())) : std::nullopt;
}

std::string read_named_file(const fs::path& path, std::uintmax_t limit) {
  std::error_code problem;
  const std::uintmax_t size = fs::file_size(path, problem);
  if (!problem && size > limit)
    throw error(concat(path, " has ", size, " bytes, but the limit is ", limit));
  if (!problem) {
    if (std::optional<std::string> bytes = read_file(path)) return std::move(*bytes);
    problem.assign(errno, std::generic_category());
  }
  throw error(concat("cannot read ", path, ": ", problem.message()));
}

void replace_file(const fs::path& path, std::string_view bytes) {
  std::string partial = path.string() + ".partial-XXXXXX";
  const descriptor reserved(mkostemp(partial.data(), O_CLOEXEC));
  if (reserved.get() < 0) throw_errno(path);
  std::ofstream file(partial, std::ios::binary);
  file << bytes;
  file.close();
  if (!file || rename(partial.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    unlink(partial.c_str());
    errno = cause;
    throw_errno(path);
  }
}

void throw_errno(const fs::path& path) {
  throw std::system_error(errno, std::generic_category(), path.string());
}

}  // namespace echelon::ECHELON_DETAIL
