#pragma once

// What a grid value keeps on the device. It starts as zeros, and each launch leaves it ready for
// the next.

#include <echelon/collectives/identity.hpp>
#include <echelon/hierarchy.hpp>
#include <echelon/launch/link.hpp>

namespace echelon::ECHELON_DETAIL {

/// A launch of up to this many blocks leaves their totals for the reader to combine, where the
/// operation is one that any reader knows. That spares the kernel a fence and a wait for an atomic.
inline constexpr u32 most_totals = 256;

template <class W, class Op>
inline constexpr bool reader_combines = is_number<W> && has_neutral<W, Op>;

struct grid_status {
  /// How many totals there are, or one of these two.
  u32 count;
  /// Each block that adds counts itself here, and all together leave it 0.
  u32 absent;

  static constexpr u32 unwritten = 0;
  static constexpr u32 empty_range = largest<u32>;
};

/// Its copy is loaded in whole words, which `recast` alone would not do.
template <class W>
ECHELON_INLINE W value_in(words_of<W> cell) {
  return detail::recast<W>(cell);
}

/// What a reader needs, for values of `Words` words.
template <size_t Words>
struct grid_totals {
  alignas(8) grid_status status;
  alignas(128) words<Words> at[Words <= 2 ? most_totals : 1];
};

// A scan's stretches form groups, and those form bands. See look_back.hpp.
inline constexpr u32 group_size = threads_per_warp;
inline constexpr u32 band_size = group_size * group_size;
/// A slot serves every so many stretches. That is two bands and all blocks that run at once, at 32
/// for each of up to 448 multiprocessors.
inline constexpr u32 ring_size = 16 * band_size;

/// What tells one launch's scan from the last.
struct alignas(16) scan_epoch {
  u32 tag;
  u32 started;
  u32 parity;  // which `scan_counters` it has. It clears the others.
};

struct scan_counters {
  alignas(128) u64 tickets;
  alignas(128) u32 finished[2];  // in even and in odd bands
};

/// Each word of a value beside a tag, so that one access tells whether that word is there.
template <size_t Words>
struct tagged {
  static constexpr size_t at_once = Words % 2 == 0 ? 2 : 1;

  alignas(at_once * sizeof(u64)) u64 at[Words];
};

/// Neighbouring slots lie in different cache lines. A write to a line that others poll is slow, and
/// with 16 neighbours in one a scan takes a fifth longer.
template <size_t Words, u32 Lines>
struct alignas(128) ring {
  tagged<Words> lines[Lines][16];

  ECHELON_INLINE tagged<Words>& operator[](u32 slot) { return lines[slot % Lines][slot / Lines]; }
};

template <size_t Words>
struct grid_memory {
  grid_totals<Words> totals;
  alignas(128) u32 barrier;
  alignas(128) scan_epoch epoch;
  alignas(128) u32 started;
  scan_counters counters[2];
  ring<Words, band_size> stretches;
  ring<Words, 2 * group_size> groups;
  ring<Words, ring_size / band_size> bands;
};

template <class W>
inline constexpr size_t word_count = sizeof(words_of<W>) / sizeof(u32);

enum class grid_use : u32 { reads, writes, cooperates };  // NOLINT(*-enum-size): no padding

/// What a kernel gets of a grid value. A launch fills in the addresses.
struct grid_link {
  link start;
  void* memory = nullptr;
  /// A value for each block, and two in a cooperative launch.
  void* partials = nullptr;
  grid_use use;
  u32 no_padding = 0;
};

/// Makes a kernel's arguments.
struct grid_access {
  template <class Argument, class... Parts>
  static Argument make(const Parts&... parts) {
    return Argument(parts...);
  }
};

}  // namespace echelon::ECHELON_DETAIL
