#pragma once

// The threads of a level, worked out on the host. It comes after "support/test.hpp".

/// A thread's part of the tile that begins at `start`.
template <unsigned Width, unsigned Runs, class Offset>
auto part_at(const ec::detail::seat<Offset>& own, Offset start, Offset length) {
  return ec::detail::part_of<Width, Runs>(own, start + ec::detail::first_place<Width, Runs>(own),
                                          length);
}

/// The seats of the threads of a line of blocks, in the order of their ranks in the grid.
template <int High, class H>
auto seats_of(const H& h) {
  using namespace ec::detail;
  const typename hierarchy_traits<H>::shape_type* levels = &h;
  std::vector<seat<u64>> all;
  for (u32 block = 0; block < h.count(ec::block); ++block) {
    for (u32 thread = 0; thread < h.count(ec::thread, ec::block); ++thread) {
      const position at{{thread, 0, 0}, {}, {block, 0, 0}, {}, 0, h.extents(ec::block)};
      all.push_back(seat_in<u64, High>(levels, at));
    }
  }
  return all;
}
