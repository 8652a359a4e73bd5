#pragma once

// What a launch needs of an array.

#include <cuda.h>
#include <nanobind/nanobind.h>

#include <echelon/jit/template_argument.hpp>
#include <optional>

namespace echelon::python {

namespace nb = nanobind;

struct array_view {
  void* address;
  const jit::named_type* element;
  bool is_read_only;
  int device;
  /// The one that was given, or else the current one of its framework.
  CUstream stream;
};

/// Nothing unless `object` has DLPack. Throws `nb::builtin_exception` or `nb::python_error` for
/// one that no kernel can take.
std::optional<array_view> view_of(nb::handle object, std::optional<CUstream> stream);

/// From a number, or an object with `__cuda_stream__`. Nothing for `None`.
std::optional<CUstream> stream_of(nb::handle object);

}  // namespace echelon::python
