#include "jit/load/dropped_libraries.hpp"

#include <map>
#include <mutex>
#include <vector>

#include "driver/captures.hpp"
#include "support/joined.hpp"
#include "support/lasting.hpp"

namespace echelon::ECHELON_DETAIL {

struct dropped_libraries {
  std::mutex mutex;
  std::map<const driver_api*, std::vector<CUlibrary>> by_driver;
};

ECHELON_JOINED dropped_libraries& dropped() {
  static lasting<dropped_libraries> all;
  return *all;
}

void drop_library(const driver_api& api, CUlibrary library) {
  const std::scoped_lock lock(dropped().mutex);
  dropped().by_driver[&api].push_back(library);
}

void unload_dropped(const driver_api& api) {
  std::vector<CUlibrary> libraries;
  {
    const std::scoped_lock lock(dropped().mutex);
    libraries.swap(dropped().by_driver[&api]);
  }
  if (libraries.empty()) return;
  const sparing_captures sparing(api);
  // This fails only where a fault on the device has made the library unusable already.
  for (CUlibrary library : libraries) api.unload_library(library);
}

}  // namespace echelon::ECHELON_DETAIL
