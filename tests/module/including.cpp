#include <echelon/echelon.hpp>

namespace ec = echelon;
using shape = decltype(ec::grid_dims(1) & ec::block_dims<32>());

int version_of_includer() { return ECHELON_VERSION; }

shape widened_by_includer(shape h, int blocks) {
  return h.level(ec::block) & ec::grid_dims(h.count_as<int>(ec::block) + blocks);
}

void launched_by_includer(const ec::kernel_config<shape>& config, void (*kernel)()) {
  ec::launch(nullptr, config, kernel);
}
