#include "support/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

std::string text_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

void save(const fs::path& file, std::string_view text) {
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << text;
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path().extension() == extension) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

std::string stderr_of(const std::function<void()>& action) {
  const temporary_folder folder;
  struct redirection {
    int original = dup(STDERR_FILENO);
    std::FILE* file;

    explicit redirection(const fs::path& to) : file(std::fopen(to.c_str(), "w")) {
      dup2(fileno(file), STDERR_FILENO);
    }
    ~redirection() {
      dup2(original, STDERR_FILENO);
      close(original);
      std::fclose(file);
    }
  };
  const redirection during(folder.path / "stderr");
  action();
  return text_of(folder.path / "stderr");
}

temporary_folder::temporary_folder() {
  std::string name = fs::temp_directory_path() / "echelon test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category());
  path = name;
}

temporary_folder::~temporary_folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}
