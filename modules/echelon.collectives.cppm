module;

#include <echelon/module.hpp>

#include <echelon/grid_value.hpp>

export module echelon.collectives;

export import echelon;

export namespace echelon {

using echelon::all;
using echelon::any;
using echelon::ballot;
using echelon::broadcast;
using echelon::exclusive_scan;
using echelon::inclusive_scan;
using echelon::reduce;
using echelon::scan;
using echelon::scan_result;

using echelon::grid_reducer;
using echelon::grid_result;

inline namespace ECHELON_RELEASE {
using echelon::grid_value;
}  // namespace ECHELON_RELEASE

}  // namespace echelon
