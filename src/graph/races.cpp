#include "graph/races.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// Whether `later` waits for `earlier`.
bool follows(const run_outline& run, size_t earlier, size_t later, std::vector<bool>& waited_for) {
  // Steps of different bodies are ordered as the loops and branches that hold them.
  while (run.steps[earlier].parent != run.steps[later].parent) {
    size_t& deeper = run.steps[earlier].parent > run.steps[later].parent ? earlier : later;
    deeper = run.steps[deeper].parent - 1;
  }
  waited_for.assign(later - earlier + 1, false);
  waited_for.back() = true;
  for (size_t at = later; at > earlier; --at) {
    if (!waited_for[at - earlier]) continue;
    for (const size_t before : run.steps[at].dependencies.of(run.dependencies)) {
      if (before >= earlier) waited_for[before - earlier] = true;
    }
  }
  return waited_for.front();
}

}  // namespace

// A use that follows the latest write also follows all that that write follows.
bool has_race(const run_outline& run, std::vector<bool>& room) {
  room.reserve(run.steps.size());
  for (size_t later = 0; later < run.uses.size(); ++later) {
    const linked_use& own = run.uses[later];
    for (size_t at = later; at-- > 0;) {
      const linked_use& other = run.uses[at];
      if (other.source != own.source || !(own.writes || other.writes)) continue;
      if (!follows(run, other.step, own.step, room)) return true;
      if (other.writes) break;
    }
  }
  return false;
}

}  // namespace echelon::ECHELON_DETAIL
