module;

#include <echelon/module.hpp>

module geometry;

void geometry::take_areas(int* values, unsigned n) {
  echelon::launch(nullptr, echelon::grid_dims(1) & echelon::block_dims(n), areas{}, values);
}
