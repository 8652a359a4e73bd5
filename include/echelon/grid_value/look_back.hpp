#pragma once

// How a block learns what precedes its stretch of a range, in one pass.
//
// Each block posts its stretch's total. The last stretch of a group of 32 then posts the group's,
// and the last of a band of 32 groups all that precedes the next band. A block thus reads up to 31
// stretches at once, and then one band and up to 31 groups. The order of the operations is always
// the same.
//
// A block's first stretch is that of its rank, so as in CUB it waits only for blocks that the
// hardware started before it. Later stretches come after those of blocks that may not have started.
// So a block takes one only when all have, and else leaves the loop to make room for them. In a
// cooperative launch all have, and the loop keeps its usual order.

#include <echelon/collectives.hpp>
#include <echelon/grid_value/memory.hpp>
#include <echelon/grid_value/ordering.hpp>

namespace echelon::ECHELON_DETAIL {

template <size_t Words>
__device__ __forceinline__ void post(tagged<Words>& slot, const words<Words>& value, u32 tag) {
  const auto with_tag = [&](size_t k) ECHELON_STEP { return u64{tag} << 32 | value.at[k]; };
#pragma unroll
  for (size_t k = 0; k < Words; k += tagged<Words>::at_once) {
    if constexpr (tagged<Words>::at_once == 2)
      detail::post(&slot.at[k], with_tag(k), with_tag(k + 1));
    else
      detail::post(&slot.at[k], with_tag(k));
  }
}

template <size_t Words>
__device__ __forceinline__ words<Words> await(const tagged<Words>& slot, u32 tag) {
  for (words<Words> value;;) {
    u64 seen[Words];
#pragma unroll
    for (size_t k = 0; k < Words; k += tagged<Words>::at_once) {
      if constexpr (tagged<Words>::at_once == 2)
        detail::peek(&slot.at[k], seen[k], seen[k + 1]);
      else
        seen[k] = detail::peek(&slot.at[k]);
    }
    bool is_there = true;
#pragma unroll
    for (size_t k = 0; k < Words; ++k) {
      value.at[k] = static_cast<u32>(seen[k]);
      is_there &= static_cast<u32>(seen[k] >> 32) == tag;
    }
    if (is_there) return value;
  }
}

/// One block's turn of a scan. All its threads make one, and then call `before`.
template <class H, class W, class Op>
class look_back {
  static constexpr size_t size = word_count<W>;
  using combiner = subtotals<W, Op>;
  using subtotal = typename combiner::type;

 public:
  /// `places` are those of a thread.
  __device__ __forceinline__ look_back(const H& h, Op op, grid_memory<size>* memory,
                                       grid_turn& turn, u32 places, bool is_cooperative)
      : h_(h),
        combine_{op},
        memory_(memory),
        turn_(turn),
        span_(h.count(thread_level{}, block_level{}) * places),
        stretch_(turn.ahead + h.rank(block_level{}, grid_level{})),
        takes_tickets_(!is_cooperative && u64{blocks()} * span_ < turn.length) {
    if (!h.is_first(warp_level{}, block_level{})) return;
    if (leads() && takes_tickets_ && turn.ahead == 0) detail::count_up(&memory->started, 1);
    epoch_ = {detail::peek(&memory->epoch.tag), detail::peek(&memory->epoch.started),
              detail::peek(&memory->epoch.parity)};
  }

  /// All of the range that precedes the caller's warp, whose total is `own`. The last stretch also
  /// leaves the range's total.
  __device__ __forceinline__ subtotal before(const subtotal& own) {
    const auto team = gathering<H, warp_level>::team_of(h_).template as<block_height>();
    struct exchange {
      subtotal totals[decltype(team)::most_warps];
      subtotal before[decltype(team)::most_warps];
      u64 handed;
    };
    exchange& shared = team.template scratch<exchange>();
    const bool hands_out = turn_.handed == 0 && takes_tickets_;
    if (team.lane() == 0) shared.totals[team.warp()] = own;
    team.sync();
    if (team.warp() == 0) {
      const bool has_warp = team.rank() < team.warps();
      const auto warps =
          echelon::scan(h_, warp_level{}, has_warp ? shared.totals[team.rank()] : combiner::none(),
                        combiner::none(), combine_.operation());
      const bool is_inside = stretch_ * span_ < turn_.length || stretch_ == 0;
      const subtotal sum = is_inside ? in_first_warp(warps.total) : combiner::none();
      if (has_warp) shared.before[team.rank()] = combine_(sum, warps.before);
      if (leads() && hands_out) shared.handed = take_ticket();
    }
    team.sync();
    if (hands_out) turn_.handed = shared.handed;
    return shared.before[team.warp()];
  }

 private:
  __device__ __forceinline__ bool leads() const {
    return h_.is_first(thread_level{}, block_level{});
  }
  __device__ __forceinline__ u32 blocks() const {
    return static_cast<u32>(h_.count(block_level{}, grid_level{}));
  }
  __device__ __forceinline__ u32 tag_of(u64 stretch) const {
    return epoch_.tag + 1 + static_cast<u32>(stretch / ring_size);
  }
  __device__ __forceinline__ words<size> bits_of(const subtotal& sum) const {
    return detail::recast<words<size>>(combiner::value_of(sum));
  }

  /// The slots that `slot_at(k)` gives for `k` from `first` to below `end`, which is at most 32,
  /// combined. A block of less than a warp takes several turns.
  template <class Slot>
  __device__ __forceinline__ subtotal window(u32 first, u32 end, Slot slot_at) {
    const auto warp = gathering<H, warp_level>::team_of(h_);
    subtotal sum = combiner::none();
    for (u32 done = 0; done < group_size; done += warp.size()) {
      subtotal own = combiner::none();
      if (const u32 k = done + warp.rank(); first <= k && k < end)
        own = combiner::of(detail::recast<W>(detail::await(slot_at(k), tag_of(stretch_))));
      sum = combine_(sum, echelon::reduce(h_, warp_level{}, own, combine_.operation()));
    }
    return sum;
  }

  __device__ __forceinline__ subtotal in_first_warp(const subtotal& own) {
    const u32 slot = static_cast<u32>(stretch_) % ring_size;
    const u32 in_group = slot % group_size;
    const u32 group = slot / group_size;
    const u32 in_band = group % group_size;
    const bool is_last = (stretch_ + 1) * span_ >= turn_.length;
    if (leads()) detail::post(memory_->stretches[slot], bits_of(own), tag_of(stretch_));
    const auto neighbour = [&](u32 k) ECHELON_STEP -> auto& {
      return memory_->stretches[slot - in_group + k];
    };
    subtotal sum = window(0, in_group, neighbour);
    if (leads() && in_group == group_size - 1)
      detail::post(memory_->groups[group], bits_of(combine_(sum, own)), tag_of(stretch_));
    if (stretch_ >= group_size) {
      const auto band_or_group = [&](u32 k) ECHELON_STEP -> auto& {
        return k == 0 ? memory_->bands[slot / band_size] : memory_->groups[group - in_band + k - 1];
      };
      sum = combine_(window(stretch_ < band_size ? 1 : 0, in_band + 1, band_or_group), sum);
    }
    __syncwarp();

    if (leads()) {
      detail::count_up(&memory_->counters[epoch_.parity].finished[slot / band_size % 2], 1);
      if (is_last)
        end_scan(combine_(sum, own));
      else if (slot % band_size == band_size - 1)
        end_band(combine_(sum, own));
    }
    return sum;
  }

  /// The next band waits until the one before this has read all that it needs, so no slot is used
  /// again too early.
  __device__ __forceinline__ void end_band(const subtotal& through) const {
    const u64 band = stretch_ / band_size;
    const u32* const finished = &memory_->counters[epoch_.parity].finished[(band + 1) % 2];
    while (detail::peek(finished) != static_cast<u32>((band + 1) / 2 * band_size)) {
    }
    detail::post(memory_->bands[static_cast<u32>(band + 1) % (ring_size / band_size)],
                 bits_of(through), tag_of(stretch_ + 1));
  }

  /// All earlier stretches have been posted, so their blocks have read the epoch.
  __device__ __forceinline__ void end_scan(const subtotal& total) const {
    memory_->totals.at[0] = bits_of(total);
    memory_->totals.status.count = turn_.length == 0 ? grid_status::empty_range : 1;
    memory_->counters[1 - epoch_.parity].tickets = 0;
    for (u32& each : memory_->counters[1 - epoch_.parity].finished) each = 0;
    memory_->epoch = {tag_of(stretch_), epoch_.started + (takes_tickets_ ? blocks() : 0),
                      1 - epoch_.parity};
  }

  /// The block with the last of the first stretches has waited for all others, so one always stays.
  __device__ __forceinline__ u64 take_ticket() const {
    if (stretch_ + 1 < blocks() && detail::peek(&memory_->started) - epoch_.started != blocks())
      return grid_turn::none;
    const u64 next = blocks() + atomicAdd(&memory_->counters[epoch_.parity].tickets, u64{1});
    return next * span_ < turn_.length ? next - (stretch_ - turn_.ahead) : grid_turn::none;
  }

  const H& h_;
  combiner combine_;
  grid_memory<size>* memory_;
  grid_turn& turn_;
  u32 span_;
  u64 stretch_;
  bool takes_tickets_;
  scan_epoch epoch_{};
};

}  // namespace echelon::ECHELON_DETAIL
