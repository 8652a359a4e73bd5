#pragma once

// How a debug build finds a collective that only some threads of its level reach.

#include <echelon/collectives/team.hpp>
#include <echelon/local_accessor/shared_memory.hpp>

namespace echelon::ECHELON_DETAIL {

#if ECHELON_DEVICE_CHECKS

/// As a default argument, it is where the call stands.
struct source_line {
  const char* file;
  u32 line;

  __device__ source_line(const char* in = __builtin_FILE(), u32 at = __builtin_LINE())
      : file(in), line(at) {}
};

struct lines_present {
  u32 sum;
};

/// Threads that have ended add nothing to the sum, and those at another call add another line.
template <class H, class Level>
__device__ void roll_call(const H& h, Level, const source_line& site, const char* name) {
  using level = gathering<H, Level>;
  const auto team = level::team_of(h);
  bool is_whole = detail::lanes_agree<level::height>(team.h, site.line);
  if constexpr (level::height > warp_height || level::spans_blocks) {
    if (is_whole) {
      u32* sum = &team.template scratch<lines_present>().sum;
      if constexpr (level::spans_blocks) sum = detail::in_cluster_block(sum, 0);
      constexpr int height = level::spans_blocks ? cluster_height : level::height;
      detail::meet<height>(team.h);
      const u32 before = *sum;
      detail::meet<height>(team.h);
      atomicAdd(sum, site.line);
      detail::meet<height>(team.h);
      is_whole = *sum - before == site.line * level::threads(h);
    }
  }
  if (!is_whole)
    ECHELON_STOP_AT("echelon: only some threads of the level make this call", site.file, site.line,
                    name);
}

#define ECHELON_ROLL_CALL(h, level) detail::roll_call(h, level, site, __func__)

#else

struct source_line {};

#define ECHELON_ROLL_CALL(h, level) static_cast<void>(site)

#endif

}  // namespace echelon::ECHELON_DETAIL
