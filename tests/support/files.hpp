#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace fs = std::filesystem;

std::string text_of(const fs::path& file);

/// Makes the folders on the way too.
void save(const fs::path& file, std::string_view text);

/// Those with this extension, at any depth, in order.
std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension);

/// What `action` writes to stderr.
std::string stderr_of(const std::function<void()>& action);

/// An empty folder, with a space in its name, that goes when this does.
struct temporary_folder {
  temporary_folder();
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder();

  fs::path path;
};
