#pragma once

// Real kernels, each written by hand and ported to echelon. The tests check their results and their
// machine code, and the benchmark times them. They need a GPU of sm_90 or later.

#include <functional>
#include <string>

#include "common.hpp"

namespace suite {

/// One way to write a kernel.
struct form {
  std::string name;
  std::function<void(cudaStream_t)> launch;
  int local_bytes;
};

/// One kernel with its data.
struct row {
  /// The handwritten one is first.
  std::vector<form> forms;
  std::vector<std::shared_ptr<void>> inputs;
  std::shared_ptr<common::device_array<float>> out;
  /// Compares a result with the host's.
  std::function<bool(const std::vector<float>&)> is_right;

  /// Runs a form afresh, and checks what it wrote.
  [[nodiscard]] bool passes(const form& tried) const;
};

/// The name of each kernel, and how to make its row.
std::vector<std::pair<std::string, row (*)()>> kernels();

}  // namespace suite
