#pragma once

#include <echelon/tiles/tile.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// The tiles over a range. It is its own iterator. Unless a scan over the grid hands them out,
/// whether there is another depends on nothing that differs between the level's threads.
template <class Tiling>
class tile_turns {
  using offset = typename Tiling::offset;
  using part = typename Tiling::part_type;

 public:
  ECHELON_DEVICE_INLINE tile_turns(const typename Tiling::hierarchy& h, offset length)
      : h_(h),
        seat_(Tiling::seat_of(h)),
        length_(length),
        more_(Tiling::is_grid_turn || length > 0),
        turn_{length} {}

  tile_turns(const tile_turns&) = default;
  tile_turns& operator=(const tile_turns&) = default;

  ECHELON_DEVICE_INLINE ~tile_turns() {
    if constexpr (Tiling::is_grid_turn) {
      if (turn_.is_scanned) ++*this;
      grid_turn::require(!more_ || !turn_.was_scanned);
    }
  }

  [[nodiscard]] ECHELON_DEVICE_INLINE tile_turns begin() const { return *this; }
  [[nodiscard]] ECHELON_DEVICE_INLINE stride_end end() const { return {}; }

  ECHELON_DEVICE_INLINE level_tile<Tiling> operator*() {
    constexpr auto most = offset{largest<int>};
    const bool is_far = sizeof(offset) == sizeof(int) && length_ - start_ > most;
    const offset length = is_far ? start_ + most : length_;
    offset first = start_ + detail::first_place<part::width, part::runs>(seat_);
    // Else the compilers prepare a counter for each address, though most loops have one turn.
    detail::conceal(first);
    auto made = tile_access::make<level_tile<Tiling>>(h_, seat_, first, length);
    if constexpr (Tiling::is_grid_turn) tile_access::turn(made) = &turn_;
    return made;
  }

  ECHELON_DEVICE_INLINE tile_turns& operator++() {
    const offset step = seat_.threads * part::places;
    more_ = length_ - start_ > step;
    start_ += step;
    if constexpr (Tiling::is_grid_turn) {
      grid_turn::require(turn_.is_scanned || !turn_.was_scanned);
      turn_.ahead += h_.count(block_level{}, grid_level{});
      if (turn_.handed != 0) {
        more_ = turn_.handed != grid_turn::none;
        start_ = turn_.handed * (h_.count(thread_level{}, block_level{}) * part::places);
        turn_.ahead = turn_.handed;
      }
      turn_ = {length_, turn_.ahead, 0, false, turn_.is_scanned};
    }
    return *this;
  }

  ECHELON_DEVICE_INLINE bool operator==(stride_end) const { return !more_; }

 private:
  typename Tiling::hierarchy h_;
  seat<offset> seat_;
  offset length_;
  offset start_ = 0;
  bool more_;
  grid_turn turn_;
};

}  // namespace ECHELON_DETAIL

/// The tiles of `tile<Width, Runs>` that cover `[0, n)`, in order, for a range-based `for`. All
/// threads of the level give the same `n` and take every turn, so a barrier or a collective may
/// stand in the loop. A negative `n` is 0. An empty range gives no turn, but over the grid one with
/// no valid place, in which a scan sets its total.
template <int Width, int Runs = 1, detail::hierarchy_value H, detail::level_tag Level,
          detail::integer N,
          class Tiling = detail::tiling<Width, Runs, H, Level, decltype(+N{}), false>>
[[nodiscard]] ECHELON_DEVICE_INLINE detail::tile_turns<Tiling> tiles(const H& h, Level, N n) {
  return {h, detail::length_of<typename Tiling::offset>(+n)};
}

}  // namespace echelon
