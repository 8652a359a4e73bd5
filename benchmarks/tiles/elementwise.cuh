#pragma once

// NVRTC compiles this file too. It comes after echelon is imported or included.

template <int Width, int Runs>
struct add {
  static constexpr bool restrict_pointers = true;

  template <class A, class B, class Y>
  __device__ void operator()(auto h, const A* a, const B* b, Y* y, cuda::std::size_t n) const {
    for (const auto t : echelon::tiles<Width, Runs>(h, echelon::grid, n))
      t.store(y, echelon::map(echelon::plus{}, t.load(a), t.load(b)));
  }
};
