#pragma once

// Comes after echelon is imported or included.

// [pipeline]
struct produce {
  template <class H>
  __device__ void operator()(H h, const int* in, int* squares, std::size_t n) const {
    echelon::launch_dependents();
    if (const auto i = h.rank(); i < n) squares[i] = in[i] * in[i];
  }
};

struct consume {
  template <class H>
  __device__ void operator()(H h, const int* in, const int* squares, int* out,
                             std::size_t n) const {
    const auto i = h.rank();
    const int early = i < n ? in[i] : 0;  // needs nothing from `produce`
    echelon::wait_for_dependency();
    if (i < n) out[i] += early + squares[n - 1 - i];
  }
};
// [end]
