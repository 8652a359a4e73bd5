// A layer norm: two reduces over a block, whose size is fixed in one launch and chosen in the
// other.
#include "common.hpp"
#include "normalized.hpp"

#ifdef ECHELON_IMPORT
import echelon.collectives;
#else
#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>
#endif

#include "kernels/layer_norm.cuh"

namespace ec = echelon;

int main() try {
  if (common::gpu_generation() == 0) return common::no_gpu();
  const auto is_right = [](auto block, unsigned rows, unsigned columns) {
    const auto gains = common::sample<float>(columns, 5);
    const auto biases = common::sample<float>(gains.size(), 3);
    const auto values = common::sample<float>(gains.size() * rows, 97);
    const common::device_array<float> in(values);
    const common::device_array<float> gain(gains);
    const common::device_array<float> bias(biases);
    const common::device_array<float> out(values.size());
    ec::launch(cudaStreamLegacy, block & ec::cover(rows).per(ec::block), layer_norm<4>{}, in.data(),
               gain.data(), bias.data(), out.data(), columns);
    return common::is_layer_norm(values, gains, biases, out.to_host());
  };
  return common::verdict("layer norm", is_right(ec::block_dims<256>(), 300, 4000) &&
                                           is_right(ec::block_dims(7), 1000, 77));
} catch (const std::exception& error) {
  return common::failure(error);
}
