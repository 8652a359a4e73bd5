#pragma once

#include <nanobind/nanobind.h>

namespace echelon::python {

/// `error` is Python's class for `echelon::error`.
void add_tuner(nanobind::module_& module, nanobind::handle error);

}  // namespace echelon::python
