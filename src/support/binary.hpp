#pragma once

#include <echelon/linkage.hpp>
#include <filesystem>
#include <string>

namespace echelon::ECHELON_DETAIL {

/// The program or shared library that holds the code at `address`, or the program for null.
std::filesystem::path binary_of(const void* address);

/// A text that changes when the file is rebuilt or replaced.
std::string build_stamp(const std::filesystem::path& binary);

}  // namespace echelon::ECHELON_DETAIL
