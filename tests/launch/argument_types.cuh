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

template <class Other>
struct final_reads_any final : reads_any<Other> {};

template <class Other>
struct final_writes_any final {
  template <class H, class T>
  __device__ void operator()(H, T&&, Other) const {}
};

template <class Other>
struct has_both_forms : reads<Other> {
  using reads<Other>::operator();
  template <class H>
  __device__ void operator()(H, const table&, Other) {}
};

#ifdef __CUDA_ARCH__
template <class Callable, class Given>
constexpr bool table_in_place = echelon::detail::only_reads<
    echelon::detail::parameter<0, cuda::std::index_sequence<0, 1>, Callable, shape, table, Given>,
    table>;

template <class Given, class Other>
constexpr bool is_read_in_place =
    table_in_place<reads<Other>, Given> && table_in_place<const reads_any<Other>, Given> &&
    table_in_place<final_reads_any<Other>, Given> &&
    echelon::detail::never_changes<reads_any<Other>, shape, table, Given>;

template <class Given, class Other>
constexpr bool is_written_in_a_copy =
    !table_in_place<writes_any<Other>, Given> && !table_in_place<final_writes_any<Other>, Given>;

template <class Given, class... Others>
constexpr bool conversion_changes_nothing =
    ((is_read_in_place<Given, Others> && is_written_in_a_copy<Given, Others>) && ...);

static_assert(conversion_changes_nothing<int, int, const int&, long, bool, float, made_of_int>);
static_assert(conversion_changes_nothing<char, int, double>);
static_assert(conversion_changes_nothing<bool, bool, int, long>);
static_assert(conversion_changes_nothing<colour, colour, int>);
static_assert(conversion_changes_nothing<float*, float*, const float*, const void*, bool>);
static_assert(conversion_changes_nothing<decltype(nullptr), float*>);
static_assert(conversion_changes_nothing<fixed, fixed, const fixed&>);
static_assert(is_read_in_place<extends_with_pointer<table>, const table&>);

static_assert(!echelon::detail::never_changes<has_both_forms<int>, shape, table, int>);
static_assert(!echelon::detail::never_changes<has_both_forms<long>, shape, table, int>);
static_assert(!echelon::detail::never_changes<has_both_forms<const void*>, shape, table, int*>);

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
