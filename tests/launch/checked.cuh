#pragma once

// Callables whose arguments a launch checks. NVRTC compiles this file too.

namespace checked {

template <class Number>
struct takes {
  template <class H>
  __device__ void operator()(H, long long* out, Number n) const {
    *out = static_cast<long long>(n);
  }
};

template <class Number>
struct deduces_another {
  template <class H, class T>
  __device__ auto operator()(H, T* out, const Number& n) const {
    *out = static_cast<T>(n);
  }
};

template <class Number>
struct is_final final : takes<Number> {};

template <class Number>
struct changes_itself {
  int calls = 0;
  template <class H, class T>
  __device__ void operator()(H, T* out, Number n) {
    *out = static_cast<T>(n) + calls++;
  }
};

/// A number of 8 bytes goes to the second overload as it is.
struct has_wide_overload : takes<int> {
  using takes<int>::operator();
  template <class H, class T>
    requires(sizeof(T) == 8)
  __device__ void operator()(H, long long* out, T n) const {
    *out = static_cast<long long>(n);
  }
};

struct restricted {
  static constexpr bool restrict_pointers = true;
  template <class H>
  __device__ void operator()(H, const int* a, int n, const int* b, int* out) const {
    out[n] = a[n] + b[n];
  }
};

struct restricted_and_deduced {
  static constexpr bool restrict_pointers = true;
  template <class H, class A, class B, class Out>
  __device__ void operator()(H, const A* a, int n, const B* b, Out out) const {
    out[n] = a[n] + b[n];
  }
};

struct weights {
  int of[4];
};

struct restricted_beside_table {
  static constexpr bool restrict_pointers = true;
  template <class H, class T>
  __device__ void operator()(H, const T* a, int n, const T* b, void* out, const weights& w) const {
    static_cast<T*>(out)[n] = a[n] + b[n] * w.of[n];
  }
};

}  // namespace checked
