#pragma once

#include <echelon/launch/launch.hpp>

namespace echelon {

/// The resource that keeps more blocks from being resident.
enum class occupancy_limit : unsigned char {
  threads,        ///< a multiprocessor's threads
  registers,      ///< its registers
  shared_memory,  ///< its shared memory
  blocks,         ///< the hardware's cap on blocks per multiprocessor
  clusters,       ///< whole clusters do not fill the multiprocessors
  unknown,        ///< the device is newer than the toolkit that built echelon
  barriers,       ///< each block holds several of the multiprocessor's named barriers
};

/// How many blocks of a launch can run at once.
struct occupancy_report {
  /// On one multiprocessor.
  int blocks_per_multiprocessor;
  /// On the whole device. With clusters, only whole ones count.
  int resident_blocks;
  /// Those of the stream's device, or of its green context.
  int multiprocessors;
  /// What would have to be less for more blocks to fit.
  occupancy_limit limited_by;
};

namespace ECHELON_DETAIL {

occupancy_report occupancy_of(kernel_state& kernel, const launch_request& request);
u32 resident_grid(kernel_state& kernel, const launch_request& request);

}  // namespace ECHELON_DETAIL

/// The occupancy of a launch on the stream's device. Takes what `launch` takes; the grid is
/// optional. Throws `launch_error` if an extent or an option is out of range.
///
/// It counts `shared_storage`, accessors and `shared_carveout`: the last exactly on sm_90, and as a
/// lower bound elsewhere.
template <any_config Config, class Kernel, class... Args>
[[nodiscard]] ECHELON_PER_BINARY occupancy_report occupancy(any_stream stream, const Config& config,
                                                            const Kernel& kernel, Args&&... args) {
  return detail::carry_out(detail::question<detail::occupancy_of>{stream.handle}, config, kernel,
                           static_cast<Args&&>(args)...);
}

/// Returns `config`, which has no grid, with the largest 1-D grid whose blocks are all resident.
/// Takes what `launch` takes. Throws `launch_error` if not even one block or cluster fits.
template <any_config Config, class Kernel, class... Args>
[[nodiscard]] ECHELON_PER_BINARY auto fill_device(any_stream stream, const Config& config,
                                                  const Kernel& kernel, Args&&... args) {
  auto own = detail::hierarchy_of(config);
  static_assert(!has_level<grid_level, decltype(own)>,
                "echelon: fill_device chooses the grid; give it a hierarchy without one");
  const auto& complete = detail::with_defaults(config, kernel);
  const auto with_extent = [&](detail::u32 extent) {
    return detail::hierarchy_of(detail::with_defaults(detail::with_grid(own, extent), kernel));
  };
  const auto filled = with_extent(
      detail::carry_out(detail::question<detail::resident_grid>{stream.handle},
                        echelon::make_config(with_extent(1), detail::options_of(complete)), kernel,
                        static_cast<Args&&>(args)...));
  if constexpr (detail::is_config<Config>)
    return echelon::make_config(filled, config.options);
  else
    return filled;
}

}  // namespace echelon
