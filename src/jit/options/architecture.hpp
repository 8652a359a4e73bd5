#pragma once

#include <cuda.h>

#include <echelon/linkage.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace echelon::ECHELON_DETAIL {

struct architecture {
  int number = 0;      // 90 for sm_90
  std::string suffix;  // "a", "f" or nothing
  bool is_virtual = false;

  /// Takes `sm_90`, `compute_90a` and `100f`, and throws for anything else.
  static architecture parse(std::string_view text);

  /// That of the stream's device, or for null of the device that this thread is using.
  static architecture in_use(CUstream stream = nullptr);

  /// Those of all devices. None if there is no GPU.
  static std::vector<architecture> of_devices();

  [[nodiscard]] std::string real_name() const;
  [[nodiscard]] std::string virtual_name() const;
  [[nodiscard]] std::string name() const { return is_virtual ? virtual_name() : real_name(); }
};

/// If `text`, which is PTX or a tool's log, shows an instruction that its target lacks for want of
/// a suffix, a sentence that says so, after a space. Else empty.
std::string suffix_advice(std::string_view text);

}  // namespace echelon::ECHELON_DETAIL
