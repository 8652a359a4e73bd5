#include "support/binary.hpp"

#include <dlfcn.h>
#include <link.h>

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

std::filesystem::path binary_of(const void* address) {
  Dl_info info{};
  void* map = nullptr;
  const char* name = dladdr1(address, &info, &map, RTLD_DL_LINKMAP) != 0
                         ? static_cast<const link_map*>(map)->l_name
                         : "";
  // The loader gives the program itself no name.
  return *name == '\0' ? "/proc/self/exe" : name;
}

std::string build_stamp(const std::filesystem::path& binary) {
  std::error_code unreadable;
  return concat(std::filesystem::canonical(binary, unreadable).filename().string(), ' ',
                std::filesystem::file_size(binary, unreadable), ' ',
                std::filesystem::last_write_time(binary, unreadable).time_since_epoch().count());
}

}  // namespace echelon::ECHELON_DETAIL
