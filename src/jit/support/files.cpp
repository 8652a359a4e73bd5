#include "jit/support/files.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <echelon/error.hpp>
#include <fstream>

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

int above_standard(int number) {
  if (number < 0 || number > STDERR_FILENO) return number;
  return fcntl(descriptor(number).get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

std::optional<std::string> read_open_file(const descriptor& file, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got = TEMP_FAILURE_RETRY(read(file.get(), &bytes[done], bytes.size() - done));
    if (got < 0) return {};
    if (got == 0) bytes.resize(done);
    done += static_cast<std::size_t>(got);
  }
  return bytes;
}

std::optional<std::string> read_file(const fs::path& path) {
  const descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat facts{};
  if (file.get() < 0 || fstat(file.get(), &facts) != 0) return {};
  return read_open_file(file, static_cast<std::size_t>(facts.st_size));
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

void require_file_size(const fs::path& path, std::uintmax_t size) {
  if (rlimit most{}; getrlimit(RLIMIT_FSIZE, &most) == 0 && size > most.rlim_cur)
    throw std::system_error(EFBIG, std::generic_category(), path.string());
}

void replace_file(const fs::path& path, std::string_view bytes) {
  require_file_size(path, bytes.size());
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

// No program can set the change time, as `cp -p` sets the modification time.
file_stamp file_stamp::of(const struct stat& facts) {
  return {facts.st_dev, facts.st_ino, facts.st_ctim.tv_sec * 1'000'000'000 + facts.st_ctim.tv_nsec};
}

file_stamp file_stamp::of(const std::string& path) {
  struct stat facts{};
  return stat(path.c_str(), &facts) == 0 ? of(facts) : file_stamp();
}

std::string file_stamp::text() const {
  return std::to_string(inode) + ' ' + std::to_string(changed);
}

scratch_folder::scratch_folder() {
  std::error_code missing;
  std::string name = fs::absolute(fs::temp_directory_path(missing), missing) / "echelon-XXXXXX";
  if (!missing && mkdtemp(name.data()) != nullptr) path = name;
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  if (owner_ == getpid() && !path.empty()) fs::remove_all(path, ignored);
}

void throw_errno(const fs::path& path) {
  throw std::system_error(errno, std::generic_category(), path.string());
}

}  // namespace echelon::ECHELON_DETAIL
