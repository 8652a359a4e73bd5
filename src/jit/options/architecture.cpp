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
        failure.code(), failure.api());
  }
}

std::vector<architecture> architecture::of_devices() {
  std::vector<architecture> all;
  try {
    int count = 0;
    require(driver().device_count(&count), "count the devices");
    for (CUdevice device = 0; device < count; ++device)
      all.push_back({architecture_of(device), "", false});
  } catch (const cuda_error&) {
    return {};
  }
  return all;
}

std::string architecture::real_name() const { return concat("sm_", number, suffix); }

std::string architecture::virtual_name() const { return concat("compute_", number, suffix); }

std::string suffix_advice(std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  const std::size_t at = text.find("sm_", text.find(".target "));
  if (at == std::string_view::npos) return "";
  std::string_view target = text.substr(at + 3);
  target = target.substr(0, target.find_first_not_of("0123456789af"));
  const int number = read_number<int>(target).value_or(0);  // 0 if it has a suffix
  const auto needs = [](std::string_view feature, int architecture) {
    return concat(' ', feature, " needs a target with a suffix. Set arch to sm_", architecture,
                  "a.");
  };
  if (number == 0) return "";
  if (has("wgmma.")) return needs("wgmma", 90);
  if (has("tcgen05.")) return needs("tcgen05", std::max(number, 100));
  if (has("setmaxnreg.")) return needs("setmaxnreg", std::max(number, 90));
  if (has("tensormap.replace")) return needs("tensormap.replace", std::max(number, 90));
  return number >= 90 && has("not supported on .target")
             ? concat(" An instruction may need a target with a suffix, such as sm_", number, "a.")
             : "";
}

}  // namespace echelon::ECHELON_DETAIL
