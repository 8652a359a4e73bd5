#pragma once

#include <echelon/linkage.hpp>

namespace echelon::ECHELON_DETAIL {

/// The binary that asked for a background compile. The compile holds some of its code, and may run
/// on the threads of another binary, so it must be over before this one is unloaded.
struct compile_owner {
  /// Under the scheduler's lock.
  bool has_ended;

  /// Fails its compiles, and waits until no thread has one.
  ~compile_owner();
};

ECHELON_PER_BINARY inline compile_owner& this_binary() {
  static compile_owner own{};
  return own;
}

}  // namespace echelon::ECHELON_DETAIL
