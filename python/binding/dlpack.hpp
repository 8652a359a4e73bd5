#pragma once

// The parts of DLPack 1's binary interface that nanobind does not declare.

#include <nanobind/ndarray.h>

#include <cstdint>

namespace echelon::python {

struct dlpack_version {
  std::uint32_t major;
  std::uint32_t minor;
};

/// `DLManagedTensorVersioned`
struct managed_tensor {
  static constexpr std::uint64_t read_only = 1;

  dlpack_version version;
  void* owner;
  void (*release)(managed_tensor*);
  std::uint64_t flags;
  nanobind::dlpack::dltensor tensor;
};

/// `DLPackExchangeAPI`. A function that fails gives -1, and sets Python's error.
struct exchange_table {
  dlpack_version version;
  const exchange_table* older;
  void* allocate;
  int (*from_object)(void* object, managed_tensor** out);
  void* to_object;
  void* view_of_object;
  int (*current_stream)(std::int32_t device_type, std::int32_t device, void** out);
};

}  // namespace echelon::python
