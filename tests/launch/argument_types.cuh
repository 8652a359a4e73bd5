#pragma once

// What a kernel reads in parameter space. clang, nvcc and NVRTC all compile this file.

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

struct shape {};
enum colour : unsigned char { red };

struct made_of_int {
  __device__ made_of_int(int);
};

// Callables that take a table, then one other argument.

template <class Other>
struct reads {
  template <class H>
  __device__ void operator()(H, const table&, Other) const {}
};

template <class Other>
struct reads_any {
  template <class H, class T>
  __device__ void operator()(H, const T&, Other) const {}
};

template <class Other>
struct writes_any {
  template <class H, class T>
  __device__ auto operator()(H, T&& given, Other) const {
    given.weights[0] = 1;
  }
};

struct alignas(64) descriptor {
  unsigned long long opaque[16];
};

#ifdef __CUDA_ARCH__
template <class Callable, class Given, class Table = table>
constexpr bool table_in_place = echelon::detail::reads_in_place<
    Table, echelon::detail::parameter<0, Callable, echelon::detail::tag_list<shape>, Table, Given>>;

template <class Given, class... Others>
constexpr bool conversion_changes_nothing =
    ((table_in_place<reads<Others>, Given> && table_in_place<reads_any<Others>, Given> &&
      !table_in_place<writes_any<Others>, Given>) &&
     ...);

static_assert(conversion_changes_nothing<int, int, const int&, long, bool, float>);
static_assert(conversion_changes_nothing<char, int, double>);
static_assert(conversion_changes_nothing<bool, bool, int, long>);
static_assert(conversion_changes_nothing<colour, colour, int>);
static_assert(conversion_changes_nothing<float*, float*, const float*, const void*, bool>);
static_assert(conversion_changes_nothing<decltype(nullptr), float*>);
static_assert(conversion_changes_nothing<fixed, fixed, const fixed&>);
static_assert(conversion_changes_nothing<extends_with_pointer<table>, const table&>);
static_assert(!table_in_place<writes_any<made_of_int>, int>);

template <class... T>
constexpr bool in_place = (table_in_place<reads_any<int>, int, T> && ...);
template <class... T>
constexpr bool own = (!table_in_place<reads_any<int>, int, T> && ...);

static_assert(in_place<table, holds<table>, holds_with_pointer<table>>);
static_assert(in_place<descriptor, holds_with_pointer<descriptor>, careless<descriptor>>);
static_assert(own<counts, counts_from_seven, counts_in_private>);
static_assert(own<holds<counts>, holds<counts_from_seven>, holds<counts_in_private>>);
static_assert(own<holds_with_pointer<counts>, extends_with_pointer<counts>, careless<counts>>);

struct alignas(64) aligned_counts : counts {};
static_assert(own<aligned_counts>);
#endif

}  // namespace argument_types
