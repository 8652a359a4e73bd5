#pragma once

// NVRTC compiles this file too. It comes after echelon is imported or included.

/// `a + b` in the type `Sum`.
template <class Sum>
struct sum_as {
  template <class A, class B>
  __host__ __device__ Sum operator()(A a, B b) const {
    return static_cast<Sum>(static_cast<Sum>(a) + static_cast<Sum>(b));
  }
};

template <int Width, int Runs>
struct add {
  static constexpr bool restrict_pointers = true;

  template <class A, class B, class Y>
  __device__ void operator()(auto h, const A* a, const B* b, Y* y, cuda::std::size_t n) const {
    using op = cuda::std::conditional_t<sizeof(A) == sizeof(B), echelon::plus, sum_as<B>>;
    for (const auto t : echelon::tiles<Width, Runs>(h, echelon::grid, n))
      t.store(y, echelon::map(op{}, t.load(a), t.load(b)));
  }
};
