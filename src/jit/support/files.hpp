#pragma once

#include <unistd.h>

#include <echelon/linkage.hpp>
#include <filesystem>
#include <optional>
#include <string>

namespace echelon::ECHELON_DETAIL {

namespace fs = std::filesystem;

/// Nothing if the file cannot be opened.
std::optional<std::string> read_file(const fs::path& path);

/// Reads a file that the user named. Throws, with the cause, if it cannot or is over `limit` bytes.
std::string read_named_file(const fs::path& path, std::uintmax_t limit);

/// Readers see the whole file or the one before it. Throws `std::system_error`.
void replace_file(const fs::path& path, std::string_view bytes);

/// Closes a file descriptor, which may be -1.
class descriptor {
 public:
  explicit descriptor(int number) : number_(number) {}
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor() { close(number_); }

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

[[noreturn]] void throw_errno(const fs::path& path);

}  // namespace echelon::ECHELON_DETAIL
