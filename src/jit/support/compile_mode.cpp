#include "jit/support/compile_mode.hpp"

#include "support/joined.hpp"

namespace echelon::ECHELON_DETAIL {

ECHELON_JOINED compile_mode& this_compile_mode() {
  static constinit thread_local compile_mode mode;
  return mode;
}

ECHELON_JOINED const call_settings*& pinned_settings() {
  static constinit thread_local const call_settings* settings = nullptr;
  return settings;
}

std::filesystem::path working_directory() {
  std::error_code removed;
  return pinned_settings() != nullptr ? pinned_settings()->directory
                                      : std::filesystem::current_path(removed);
}

}  // namespace echelon::ECHELON_DETAIL
