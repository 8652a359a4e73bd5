// NOLINTBEGIN(misc-unused-using-decls): it takes an exported one for unused
// [module]
module;

#include <echelon/module.hpp>

#include <stats.cuh>

export module stats;

export import echelon;

export namespace stats {
using stats::amplitude;
using stats::count_below;
using stats::running_total;
using stats::sorted;
using stats::total;
}  // namespace stats
// [end]
// NOLINTEND(misc-unused-using-decls)
