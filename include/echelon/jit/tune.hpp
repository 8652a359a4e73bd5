#pragma once

#include <echelon/check.hpp>
#include <echelon/graph/graph.hpp>
#include <echelon/jit/candidate_axes.hpp>
#include <echelon/jit/candidate_call.hpp>
#include <echelon/jit/combinations.hpp>
#include <echelon/jit/tune_options.hpp>
#include <echelon/jit/tuning.hpp>
#include <echelon/launch/stream.hpp>
#include <string_view>

namespace echelon::ECHELON_DETAIL {

struct tune_request {
  CUstream stream;
  std::string_view name;
  std::vector<candidate_text> candidates;
  std::function<space_axes()> axes;
  /// Gets a candidate's place, and a recorder if `is_recorded`.
  std::function<void(graph::recorder*, size_t)> run;
  bool is_recorded;
  bool has_functions;
  bool is_known_by_label;
  const jit::tune_options& options;
  /// Asks the CUDA runtime of the caller's binary.
  cudaError_t (*last_error)(bool clears);
};

/// Its candidates are places in the request's.
jit::tuning<size_t> rank_candidates(tune_request request);

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// Times the work of each candidate on `stream`. `run(recorder, candidate)` records that work as
/// for a `graph`, once or twice, and the candidates compile side by side. `run(candidate)` instead
/// does any work on `stream` itself, many times, and they compile one after another. Either may
/// take a tuple's parts, and a `run` that could be both is the second.
///
/// Gives a `tuning` of the candidates. Each one's times are remembered as they are taken, for this
/// device, name and problem, until its launches change. A candidate that throws `echelon::error` is
/// reported there and skipped. Throws `error` if no candidate is left, if one faults on the device,
/// if `stream` is being captured, which it leaves open, or if `reset` throws. Any other exception
/// from `run` is passed on.
///
/// **What fails.** Beside one that throws or fails `check`, a candidate fails if it has nothing to
/// do, or launches on another stream without forking from `stream` and joining it again. There,
/// only the launches of this copy of echelon are seen. It also fails if it leaves a refused
/// `<<<>>>` in the runtime's last error, which `tune` clears. So if `run` goes on after a failed
/// call, have it call `cudaGetLastError`. `tune` throws if the candidates would have separate
/// copies of a variable.
///
/// **Timing.** The stream is held until all of a run's work is queued, so the host's time does not
/// count. The candidates take turns, in a new order each round, and are ranked by median. After
/// three runs, one that is clearly a tenth slower than the leader gets no more. After `repeats`
/// runs, those whose medians' 95% intervals overlap the leader's go on, for up to eight times as
/// many. Tunings on several threads take turns on a GPU, one run at a time.
///
/// The stream cannot be held for work that waits for the GPU, that fills the driver's queue or
/// takes over 2 s to queue, or while another thread waits for the whole device. `tune` notices that
/// within 2 s, and times those candidates' whole calls. `note` says how many they are. Unless they
/// are all, their times are not remembered.
///
/// **Compiling.** A recording goes on past a specialisation or a `program::kernel` whose code is
/// not ready. `tune` starts that compile, and calls `run` again once it is done, so each call
/// records all of the work. `compile`, `occupancy`, `fill_device` and a launch within `capture`
/// wait for the code. Within one tuning, code is compiled and loaded once, also with the cache off.
///
/// **What is remembered.** Times are kept for the GPU's model, the name, the `problem`, the form of
/// `run` and `cold_cache`, and for what the candidate launches: its code, grids, blocks, clusters
/// and shared sizes, and the sizes of a recording's other steps. A longer list or more `repeats`
/// cost only the runs that they add. Each candidate's first run and `check` still happen, but one
/// that did not compile is not compiled again.
///
/// Candidates are told apart by what they print as, by their bytes if they are plain structs, and
/// by their parts if they are tuples. Since an `operator<<` may leave a member out, such
/// candidates' arguments are compared too, but for addresses. A pointer counts by its address,
/// unless it is a `const char*` by itself, and one to a function by the code that it launches.
template <class Range, class Run>
[[nodiscard]] auto tune(any_stream stream, std::string_view name, const Range& candidates, Run run,
                        const tune_options& options = {}) {
  using T = std::remove_cvref_t<decltype(*std::begin(candidates))>;
  const std::vector<T> values = detail::values_of(candidates);
  constexpr bool is_recorded = !detail::takes_candidate<Run, T>;
  static_assert(!is_recorded || detail::takes_candidate<Run, T, graph::recorder&>,
                "echelon: tune's run takes a graph::recorder& or nothing, and then a candidate or "
                "the parts of a tuple");
  const auto runner = [&]([[maybe_unused]] graph::recorder* to, std::size_t at) {
    if constexpr (is_recorded)
      static_cast<void>(detail::call_with<Run, T>(run, values[at], *to));
    else
      static_cast<void>(detail::call_with<Run, T>(run, values[at]));
  };
  const auto axes = [&] { return detail::axes_of(values); };
  const auto candidate_at = [&](std::size_t at) { return values[at]; };
  // The request is gone before the result is copied, as each is large for a million candidates.
  const tuning<std::size_t> places = detail::rank_candidates(
      {stream.handle, name, detail::texts_of(values), axes, runner, is_recorded,
       detail::any_part<T, detail::is_function_pointer>(),
       detail::any_part<T, detail::is_known_by_label>(), options, detail::last_runtime_error});
  return detail::with_candidates<T>(places, candidate_at);
}

/// `tune` for candidates in braces.
template <class T, class Run>
[[nodiscard]] tuning<T> tune(any_stream stream, std::string_view name,
                             std::initializer_list<T> candidates, Run run,
                             const tune_options& options = {}) {
  return jit::tune(stream, name, std::vector<T>(candidates), std::move(run), options);
}

}  // namespace echelon::jit::inline ECHELON_RELEASE
