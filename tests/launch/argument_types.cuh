#pragma once

// Which types a kernel reads in parameter space. clang, nvcc and NVRTC all compile this file.

#include <echelon/hierarchy.hpp>
#include <echelon/launch/callable.hpp>

namespace argument_types {

struct table {
  float weights[64];
};

struct small_table {
  int count = 9;
  float weights[9] = {};
};

struct partly_set {
  __host__ __device__ constexpr partly_set() {}  // NOLINT(modernize-use-equals-default)
  int count = 0;
  float weights[64];
};

struct fixed {
  const int count;
  float weights[64];
};

struct counts {
  mutable int calls;
  table rest;
};

struct counts_from_seven {
  mutable int calls = 7;
  table rest;
};

class counts_in_private {
  [[maybe_unused]] mutable int calls_ = 0;
  [[maybe_unused]] table rest_;
};

/// Its default constructor does not compile for a `T` that has none.
template <class T>
struct careless {
  __host__ __device__ careless() : value() {}
  T value;
};

template <class T>
struct holds {
  T values[2];
};

template <class T>
struct holds_with_pointer {
  T value;
  float* data;
};

template <class T>
struct extends_with_pointer : T {
  float* data;
};

#ifdef __CUDA_ARCH__
template <class... T>
constexpr bool in_place = (echelon::detail::is_plain_object<T> && ...);
template <class... T>
constexpr bool copied = (!echelon::detail::is_plain_object<T> && ...);

static_assert(in_place<table, small_table, partly_set, fixed, careless<fixed>>);
static_assert(in_place<holds<small_table>, holds<partly_set>, holds<fixed>>);
static_assert(in_place<holds_with_pointer<partly_set>, holds_with_pointer<fixed>>);
static_assert(in_place<extends_with_pointer<partly_set>, extends_with_pointer<fixed>>);
static_assert(copied<counts, counts_from_seven, counts_in_private>);
static_assert(copied<holds<counts>, holds<counts_from_seven>, holds<counts_in_private>>);
static_assert(copied<holds_with_pointer<counts>, extends_with_pointer<counts>>);
#endif

}  // namespace argument_types
