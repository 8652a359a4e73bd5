#pragma once

#include <chrono>
#include <echelon/linkage.hpp>

namespace echelon::ECHELON_DETAIL {

/// While one lives, other threads wait for theirs on that device, and get them in order. One that
/// has kept others waiting for `patience` loses its turn, since it may itself wait for them.
class gpu_turn {
 public:
  gpu_turn(int device, std::chrono::duration<double> patience);
  gpu_turn(const gpu_turn&) = delete;
  gpu_turn& operator=(const gpu_turn&) = delete;
  ~gpu_turn();

 private:
  struct line;
  static line& the_line();
};

}  // namespace echelon::ECHELON_DETAIL
