#include "jit/support/scratch.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <atomic>
#include <ctime>

#include "jit/support/files.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr std::string_view prefix = "echelon-scratch-";

int open_directory(const fs::path& path) {
  return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/// A live process holds a lock on its directory, from a moment after it has made it.
void remove_abandoned(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(prefix)) continue;
    const descriptor directory(open_directory(entry.path()));
    struct stat facts{};
    if (fstat(directory.get(), &facts) == 0 && facts.st_uid == geteuid() &&
        facts.st_mtime + 60 < std::time(nullptr) &&
        flock(directory.get(), LOCK_EX | LOCK_NB) == 0) {
      fs::remove_all(entry.path(), ignored);
    }
  }
}

fs::path make_directory() {
  const fs::path parent = fs::absolute(fs::temp_directory_path());
  remove_abandoned(parent);
  std::string name = parent / concat(prefix, "XXXXXX");
  if (mkdtemp(name.data()) == nullptr) throw_errno(name);
  return name;
}

struct scratch_directory {
  fs::path path = make_directory();
  descriptor lock{open_directory(path)};
  pid_t owner = getpid();

  scratch_directory() { flock(lock.get(), LOCK_EX); }
  scratch_directory(const scratch_directory&) = delete;
  scratch_directory& operator=(const scratch_directory&) = delete;

  ~scratch_directory() {
    std::error_code ignored;
    if (owner == getpid()) fs::remove_all(path, ignored);  // a forked child only borrows it
  }
};

}  // namespace

fs::path scratch_path() {
  static const scratch_directory directory;
  static std::atomic<unsigned long> count = 0;
  return directory.path / concat(getpid(), '-', count++);
}

}  // namespace echelon::ECHELON_DETAIL
