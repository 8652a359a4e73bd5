#pragma once

#include <cstdint>
#include <echelon/error.hpp>
#include <echelon/jit/candidate_axes.hpp>
#include <memory>

namespace echelon::ECHELON_DETAIL {

class search_state;

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// Chooses which candidates to try, from the times of those that were. It needs no GPU and reads no
/// clock: the same space, seed and calls give the same choices. One thread may use it at a time.
///
/// It models speed as a Gaussian process, in which a failure is a weak sign of a slow region, and
/// learns how much each axis matters. It takes the candidate that may well be the fastest, given
/// that those before it will be known. Until it has some tens of times, every other choice leans to
/// what is usual for GPU kernels: switches that are on, larger values, and multiples of a high
/// power of two.
class search {
 public:
  /// The parts of the space's tuples are its axes. Numbers and `dim3` have an order, and other
  /// parts are only equal or not. It keeps no reference to `space`.
  template <class Range>
    requires requires(const Range& any) { std::begin(any); }
  explicit search(const Range& space, std::uint64_t seed = 1)
      : search(detail::axes_of(space), seed) {}

  /// \cond
  search(const detail::space_axes& space, std::uint64_t seed);
  search(search&& other) noexcept;
  search& operator=(search&& other) noexcept;
  ~search();
  /// \endcond

  /// The places in the space of up to `count` candidates that were neither given nor reported
  /// before, the most promising first. Fewer only if no more are left. They differ from those that
  /// are still being tried, so there is no need to wait for these.
  [[nodiscard]] std::vector<std::size_t> next(std::size_t count);

  /// Tells the time of the candidate at `place`, in any one unit, or nothing if it failed. It need
  /// not come from `next`, and a second report replaces the first. Throws `error`, and changes
  /// nothing, if the time is not positive and finite or the space has no such place.
  void report(std::size_t place, std::optional<double> time);

  /// The place of the least time so far. Nothing if all have failed.
  [[nodiscard]] std::optional<std::size_t> best() const;

 private:
  std::unique_ptr<detail::search_state> state_;
};

}  // namespace echelon::jit::inline ECHELON_RELEASE
