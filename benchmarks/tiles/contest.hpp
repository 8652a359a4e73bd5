#pragma once

// A row of the tiles' benchmark. Each form may come in several shapes, and is timed in its best.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <functional>
#include <string>
#include <vector>

#include "../gpu_time.hpp"

namespace contest {

using bf16 = __nv_bfloat16;

/// Arrays of a little over 2^30 bytes, which all rows share. The inputs hold bfloat16 from -4 to 4.
struct arrays {
  const bf16* first;
  const bf16* second;
  bf16* out;
  bf16* other_out;
  bf16* expected;
  bf16* other_expected;
};

const arrays& memory();

struct entry {
  std::string form;
  std::string shape;
  launcher launch;
  /// Starts to compile the same as a specialisation. Only echelon's form has this.
  std::function<launcher()> specialize = {};
};

struct row {
  std::string name;
  std::vector<entry> entries;
  /// Runs a launch afresh, and tells whether it wrote what a plain kernel does.
  std::function<bool(const launcher&)> passes;
};

/// Whether the first `count` of two arrays differ by at most `slack`, and by 2% if it is not 0.
template <class T>
bool agree(const T* got, const T* expected, std::size_t count, float slack);

/// Copies of `bytes` bytes from `first` to `out`: the driver's, and a kernel's.
std::vector<entry> copies_of(std::size_t bytes);

void add_elementwise(std::vector<row>& all);
void add_norms(std::vector<row>& all);
void add_activations(std::vector<row>& all);
void add_extremes(std::vector<row>& all);
void add_untuned(std::vector<row>& all);

}  // namespace contest
