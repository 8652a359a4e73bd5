#include "tune.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <echelon/jit/tune.hpp>

#include "arrays.hpp"
#include "exit.hpp"

namespace echelon::python {
namespace {

using namespace nb::literals;
using ranking = jit::tuning<nb::object>;

nb::tuple parts_of(nb::handle candidate) {
  return nb::isinstance<nb::tuple>(candidate) ? nb::borrow<nb::tuple>(candidate)
                                              : nb::make_tuple(candidate);
}

/// As in C++, a tuple's parts are axes, and those of numbers have an order.
void add_axes(detail::space_axes& space, const std::vector<nb::object>& column) {
  const auto is_like_first = [&](nb::handle any) {
    return nb::isinstance<nb::tuple>(any) && nb::len(any) == nb::len(column.front());
  };
  if (std::ranges::all_of(column, is_like_first)) {
    for (std::size_t at = 0; at < nb::len(column.front()); ++at) {
      std::vector<nb::object> parts(column.size());
      std::ranges::transform(column, parts.begin(),
                             [&](nb::handle any) { return nb::object(any[at]); });
      add_axes(space, parts);
    }
    return;
  }
  detail::space_axis axis{true, std::vector<double>(column.size())};
  for (std::size_t at = 0; at < column.size(); ++at)
    axis.is_ordered = axis.is_ordered && nb::try_cast(column[at], axis.values[at]);
  detail::numbering<std::string> number;
  for (std::size_t at = 0; !axis.is_ordered && at < column.size(); ++at)
    axis.values[at] = number(nb::repr(column[at]).c_str());
  space.axes.push_back(std::move(axis));
}

/// Calls Python from the tuner. A candidate fails by echelon's errors, and any other ends the
/// tuning.
void call_back(nb::handle error, auto work) {
  const nb::gil_scoped_acquire held;
  try {
    const visit inside;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    work();
  } catch (const nb::python_error& failure) {
    if (failure.matches(error)) throw echelon::error(nb::str(failure.value()).c_str());
    throw;
  }
}

ranking tune(nb::handle error, std::string_view name, const nb::iterable& space,
             const nb::callable& run, const jit::tune_options& options, CUstream stream) {
  std::vector<nb::object> candidates;
  std::vector<std::string> labels;
  for (const nb::handle any : space)
    labels.emplace_back(nb::repr(candidates.emplace_back(nb::borrow(any))).c_str());
  const auto axes = [&] {
    const nb::gil_scoped_acquire held;
    detail::space_axes all{candidates.size()};
    add_axes(all, candidates);
    return all;
  };
  const auto runner = [&](graph::recorder*, std::size_t at) {
    call_back(error, [&] { run(*parts_of(candidates[at])); });
  };
  const jit::tuning<std::size_t> places = [&] {
    const nb::gil_scoped_release meanwhile;
    return detail::rank_candidates({stream, name, detail::texts_of(labels), axes, runner, false,
                                    false, false, options, detail::last_runtime_error});
  }();
  return detail::with_candidates<nb::object>(places,
                                             [&](std::size_t at) { return candidates[at]; });
}

nb::list pairs_of(const std::vector<jit::trial<nb::object>>& rows, auto second) {
  nb::list all;
  for (const auto& row : rows) all.append(nb::make_tuple(row.candidate, row.*second));
  return all;
}

}  // namespace

void add_tuner(nb::module_& module, nb::handle error) {
  using trial = jit::trial<nb::object>;
  nb::class_<ranking>(module, "Tuning", "The result of `tune`. It prints as a table.")
      .def_prop_ro("best", &ranking::best, nb::sig("def best(self) -> typing.Any"),
                   "The fastest candidate.")
      .def_prop_ro(
          "ranked", [](const ranking& own) { return pairs_of(own.ranked, &trial::milliseconds); },
          nb::sig("def ranked(self) -> list[tuple[typing.Any, float]]"),
          "Each candidate that ran with its median in milliseconds, fastest first.")
      .def_prop_ro(
          "failed", [](const ranking& own) { return pairs_of(own.failed, &trial::failure); },
          nb::sig("def failed(self) -> list[tuple[typing.Any, str]]"),
          "Each candidate that failed, with the cause.")
      .def_ro("from_cache", &ranking::from_cache, "Whether all the times are from earlier calls.")
      .def_ro("complete", &ranking::complete,
              "False if `budget` or `trials` left something for another call.")
      .def("__str__", &ranking::table);

  module.def(
      "tune",
      [error](std::string_view name, const nb::iterable& space, const nb::callable& run,
              std::optional<double> budget, std::optional<long long> trials,
              const std::vector<double>& problem, const std::optional<nb::callable>& reset,
              nb::handle stream) {
        const visit inside;
        jit::tune_options options{.trials = trials, .problem = problem};
        if (budget) options.budget.emplace(*budget);
        // The tuner would give only its message.
        std::exception_ptr from_reset;
        const auto call_reset = [&, own = reset.value_or(nb::callable())] {
          try {
            call_back(error, [&] { own(); });
          } catch (...) {
            std::rethrow_exception(from_reset = std::current_exception());
          }
        };
        if (reset) options.reset = std::ref(call_reset);
        try {
          return tune(error, name, space, run, options,
                      stream_of(stream).value_or(CU_STREAM_LEGACY));
        } catch (const echelon::error&) {
          std::rethrow_exception(from_reset ? from_reset : std::current_exception());
        }
      },
      "name"_a, "space"_a, "run"_a, nb::kw_only(), "budget"_a = nb::none(), "trials"_a = nb::none(),
      "problem"_a = nb::tuple(), "reset"_a = nb::none(), "stream"_a = nb::none(),
      nb::sig("def tune(name: str, space: collections.abc.Iterable[object], run: "
              "collections.abc.Callable[..., object], *, "
              "budget: float | None = None, trials: int | None = None, problem: "
              "collections.abc.Sequence[float] = (), "
              "reset: collections.abc.Callable[[], object] | None = None, stream: object = None) "
              "-> Tuning"),
      "Times `run(candidate)` for the candidates of `space`, and remembers the times.\n\n"
      "A tuple's parts are separate arguments. `run` works on `stream`, which is the default one "
      "unless\n"
      "it is given. With a `budget` in seconds or a number of `trials`, a search chooses the "
      "candidates.\n"
      "`problem` has the sizes that this tuning is for, and `reset` is called before each run.");
}

}  // namespace echelon::python
