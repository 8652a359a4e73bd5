#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <echelon/linkage.hpp>
#include <filesystem>
#include <optional>
#include <string>

namespace echelon::ECHELON_DETAIL {

namespace fs = std::filesystem;

/// Empty if it was removed.
inline fs::path working_directory() {
  std::error_code removed;
  return fs::current_path(removed);
}

/// Nothing if the file cannot be opened.
std::optional<std::string> read_file(const fs::path& path);

/// Reads a file that the user named. Throws, with the cause, if it cannot or is over `limit` bytes.
std::string read_named_file(const fs::path& path, std::uintmax_t limit);

/// Throws `std::system_error` if `ulimit -f` allows no file of that size. To write one would raise
/// a signal that ends the program.
void require_file_size(const fs::path& path, std::uintmax_t size);

/// Readers see the whole file or the one before it. Throws `std::system_error`.
void replace_file(const fs::path& path, std::string_view bytes);

/// Closes a file descriptor, which may be -1.
class descriptor {
 public:
  explicit descriptor(int number) : number_(number) {}
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

/// The same open file, under a number that is no standard stream's even if the program closed one.
int above_standard(int number);

/// The first `size` bytes of an open file, or all that it has. Nothing, with `errno`, on a failure.
std::optional<std::string> read_open_file(const descriptor& file, std::size_t size);

/// Changes when a file is written, replaced or renamed. Zeros stand for no file.
struct file_stamp {
  dev_t device = 0;
  ino_t inode = 0;
  std::int64_t changed = 0;

  static file_stamp of(const struct stat& facts);
  static file_stamp of(const std::string& path);

  [[nodiscard]] std::string text() const;
  bool operator==(const file_stamp&) const = default;
};

/// A private folder in the temporary one, removed with its contents by the process that made it.
class scratch_folder {
 public:
  /// `path` is empty if none could be made.
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  fs::path path;

 private:
  pid_t owner_ = getpid();
};

[[noreturn]] void throw_errno(const fs::path& path);

}  // namespace echelon::ECHELON_DETAIL
