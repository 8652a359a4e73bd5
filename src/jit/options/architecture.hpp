#pragma once

#include <cuda.h>

#include <echelon/linkage.hpp>
#include <string>
#include <string_view>

namespace echelon::ECHELON_DETAIL {

struct architecture {
  int number = 0;      // 90 for sm_90
  std::string suffix;  // "a", "f" or nothing
  bool is_virtual = false;

  /// Takes `sm_90`, `compute_90a` and `100f`, and throws for anything else.
  static architecture parse(std::string_view text);

  /// That of the stream's device, or for null of the device that this thread is using.
  static architecture in_use(CUstream stream = nullptr);

  [[nodiscard]] std::string real_name() const;
  [[nodiscard]] std::string virtual_name() const;
  [[nodiscard]] std::string name() const { return is_virtual ? virtual_name() : real_name(); }
};

}  // namespace echelon::ECHELON_DETAIL
