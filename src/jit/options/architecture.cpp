#include "jit/options/architecture.hpp"

#include <echelon/error.hpp>
#include <iomanip>

#include "driver/driver.hpp"
#include "driver/facts.hpp"
#include "driver/stream_scope.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

architecture architecture::parse(std::string_view text) {
  architecture result;
  std::string_view rest = text;
  result.is_virtual = consume(rest, "compute_");
  if (!result.is_virtual) consume(rest, "sm_");
  if (rest.ends_with('a') || rest.ends_with('f')) {
    result.suffix = rest.back();
    rest.remove_suffix(1);
  }
  result.number = read_number<int>(rest).value_or(0);
  if (result.number < 10) {
    throw error(concat("arch is ", std::quoted(text),
                       ", but must be written like sm_90, compute_90a or 100f"));
  }
  return result;
}

architecture architecture::in_use(CUstream stream) {
  try {
    CUdevice device = 0;
    if (stream != nullptr) {
      device = stream_scope(stream).device();
    } else {
      require(driver().runtime_device(&device), "find the device in use");
    }
    return {architecture_of(device), "", false};
  } catch (const cuda_error& failure) {
    throw cuda_error(
        concat("arch is unset, so the target is the device in use, but there is none: ",
               failure.what(), ". To compile without a GPU, set arch, as in sm_90"),
        failure.code());
  }
}

std::string architecture::real_name() const { return concat("sm_", number, suffix); }

std::string architecture::virtual_name() const { return concat("compute_", number, suffix); }

}  // namespace echelon::ECHELON_DETAIL
