#pragma once

// What a launch needs of an array.

#include <cuda.h>
#include <nanobind/nanobind.h>

#include <echelon/jit/template_argument.hpp>
#include <optional>

#include "dlpack.hpp"

namespace echelon::python {

namespace nb = nanobind;

struct array_view {
  void* address;
  const jit::named_type* element;
  bool is_read_only;
};

/// Reads the arrays of one launch, and asks each framework for its current stream only once.
class array_reader {
 public:
  explicit array_reader(std::optional<CUstream> chosen) : chosen_(chosen), stream_(chosen) {}

  /// Nothing unless `object` has DLPack. Throws `nb::builtin_exception` or `nb::python_error` for
  /// one that no kernel can take, or that does not go with those before it.
  std::optional<array_view> read(nb::handle object);

  /// The one that was chosen, or else the arrays' current one.
  [[nodiscard]] std::optional<CUstream> stream() const { return stream_; }
  [[nodiscard]] bool is_chosen() const { return chosen_.has_value(); }
  [[nodiscard]] std::optional<int> device() const { return device_; }

 private:
  array_view view_of(nb::handle object, const managed_tensor& own);
  void note_stream(std::uintptr_t handle);

  std::optional<CUstream> chosen_;
  std::optional<CUstream> stream_;
  std::optional<int> device_;
  /// Of the last array, whose framework has been asked.
  nb::handle type_;
  const exchange_table* table_ = nullptr;
  std::intptr_t waiting_ = -1;
};

/// From a number, or an object with `__cuda_stream__`. Nothing for `None`.
std::optional<CUstream> stream_of(nb::handle object);

}  // namespace echelon::python
