module;

#include <echelon/module.hpp>

#include <echelon/collectives.hpp>

export module echelon.collectives;

export import echelon;

export namespace echelon {

using echelon::all;
using echelon::any;
using echelon::broadcast;
using echelon::exclusive_scan;
using echelon::inclusive_scan;
using echelon::maximum;
using echelon::minimum;
using echelon::plus;
using echelon::reduce;

}  // namespace echelon
