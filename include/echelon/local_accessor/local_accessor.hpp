#pragma once

#include <echelon/local_accessor/shared_memory.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

struct accessor_placement;

/// Past any shared memory, so that an access through it faults.
inline constexpr u32 unplaced = 1U << 23;

template <class>
inline constexpr size_t dynamic_for = dynamic;

}  // namespace ECHELON_DETAIL

/// An array in a block's shared memory, passed as a kernel argument. It has one to three extents,
/// static or `dynamic`, of which the last varies fastest. `launch` reserves the memory, which is
/// not initialised.
///
/// A launch places its accessors after `shared_bytes`, in order, each aligned to 16 bytes or to its
/// type. The offset is a kernel parameter, which costs one addition over a `__shared__` array. One
/// in a struct or a lambda's capture does not compile in a launch. Given to `<<<>>>`, its first
/// access faults. The elements need trivial destructors.
template <class T, detail::size_t... Extents>
class local_accessor : cuda::std::extents<detail::u32, Extents...> {
  static_assert(sizeof...(Extents) >= 1 && sizeof...(Extents) <= 3,
                "echelon: a local_accessor has one to three extents");
  static_assert(
      cuda::std::is_trivially_destructible_v<T>,
      "echelon: nothing destroys shared memory, so its elements need trivial destructors");

 public:
  using element_type = T;          ///< the type of an element
  using index_type = detail::u32;  ///< the type of extents and sizes
  /// The type of `extents()`.
  using extents_type = cuda::std::extents<index_type, Extents...>;
  /// The type of `view()` and `remote()`.
  using view_type = cuda::std::mdspan<T, extents_type>;

  /// Dynamic extents are 0.
  constexpr local_accessor() = default;

  /// Trivial, as all its copies are. It is not `noexcept`, by which `launch` knows a type that
  /// holds an accessor.
  local_accessor(local_accessor&&) noexcept(false) = default;  // NOLINT(*-noexcept-move-*)
  local_accessor(const local_accessor&) = default;             ///< a copy names the same memory
  local_accessor& operator=(const local_accessor&) = default;

  /// Takes the dynamic extents. Throws `error` if one is negative or over 32 bits.
  template <detail::integer... Sizes>
    requires(sizeof...(Sizes) > 0 && sizeof...(Sizes) == extents_type::rank_dynamic())
  ECHELON_HOST_DEVICE constexpr explicit local_accessor(Sizes... sizes)
      : extents_type(detail::narrow<index_type>(
            sizes, {"an extent of a local_accessor", 0, detail::largest<index_type>})...) {}

  /// A static extent converts to a dynamic one.
  template <detail::size_t... Others>
    requires(sizeof...(Others) == sizeof...(Extents)) &&
                ((Extents == dynamic || Extents == Others) && ...)
  ECHELON_HOST_DEVICE constexpr local_accessor(const local_accessor<T, Others...>& other)
      : extents_type(other.extents()), offset_(other.offset_) {}

  using extents_type::extent;
  using extents_type::rank;
  using extents_type::static_extent;

  /// The extents, static and dynamic.
  [[nodiscard]] ECHELON_HOST_DEVICE constexpr extents_type extents() const { return *this; }

  /// The number of elements.
  [[nodiscard]] ECHELON_HOST_DEVICE constexpr index_type size() const {
    return detail::times(detail::times(extent_or_1<0>(), extent_or_1<1>()), extent_or_1<2>());
  }

  /// The first element. A debug build asserts that `launch` gave the accessor its memory.
  [[nodiscard]] ECHELON_DEVICE T* data() const {
    ECHELON_DEVICE_ASSERT(offset_ != detail::unplaced,
                          "echelon: a local_accessor has memory only as an argument of launch");
    return detail::shared_array<T>(offset_);
  }

  /// The element at one index per extent. A debug build checks them.
  template <detail::integer... Indices>
  ECHELON_DEVICE T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == sizeof...(Extents),
                  "echelon: give a local_accessor one index for each extent");
    index_type at = 0;
    detail::size_t axis = 0;
    ((at = descend(at, axis++, indices)), ...);
    return data()[at];
  }

  /// The element of a one-dimensional accessor.
  template <detail::integer Index>
  ECHELON_DEVICE T& operator[](Index index) const {
    return (*this)(index);
  }

  /// The array as a `cuda::std::mdspan`.
  ///
  /// For `submdspan`, include `<cuda/std/mdspan>`.
  [[nodiscard]] ECHELON_DEVICE view_type view() const { return view_type(data(), extents()); }

  /// The view of this array in another block of the cluster, which must be running.
  [[nodiscard]] ECHELON_DEVICE view_type remote(index_type block_rank) const {
    return view_type(detail::in_cluster_block(data(), block_rank), extents());
  }

 private:
  template <class, detail::size_t...>
  friend class local_accessor;
  friend detail::accessor_placement;

  template <detail::size_t Axis>
  ECHELON_HOST_DEVICE constexpr index_type extent_or_1() const {
    if constexpr (Axis < sizeof...(Extents))
      return extent(Axis);
    else
      return 1;
  }

  template <class Index>
  ECHELON_DEVICE index_type descend(index_type at, detail::size_t axis, Index index) const {
    ECHELON_DEVICE_ASSERT(static_cast<detail::u64>(+index) < extent(axis),
                          "echelon: a local_accessor index is out of range");
    return at * extent(axis) + static_cast<index_type>(index);
  }

  index_type offset_ = detail::unplaced;
};

/// An accessor with one to three dynamic extents.
template <class T, detail::integer... Sizes>
[[nodiscard]] ECHELON_HOST_DEVICE constexpr auto local(Sizes... sizes) {
  return local_accessor<T, detail::dynamic_for<Sizes>...>(sizes...);
}

namespace ECHELON_DETAIL {

template <class T>
inline constexpr bool is_accessor = false;
template <class T, size_t... Extents>
inline constexpr bool is_accessor<local_accessor<T, Extents...>> = true;

template <class T>
concept holds_accessor =
    __is_trivially_copyable(T) && noexcept(T(cuda::std::declval<const T&>())) &&
    !noexcept(T(cuda::std::declval<T>()));

#ifndef __CUDACC_RTC__
struct accessor_placement {
  /// Gives `argument` its place if it is an accessor.
  template <class T, size_t... Extents>
  static constexpr void place(local_accessor<T, Extents...>& argument, shared_layout& layout) {
    argument.offset_ =
        layout.place(sizeof(T), alignof(T), argument.template extent_or_1<0>(),
                     argument.template extent_or_1<1>(), argument.template extent_or_1<2>());
  }

  /// The accessor of run-time kernels places itself.
  template <class Other>
  static constexpr void place([[maybe_unused]] Other& argument,
                              [[maybe_unused]] shared_layout& layout) {
    static_assert(
        !holds_accessor<cuda::std::remove_const_t<Other>> ||
            requires { typename Other::echelon_link; },
        "echelon: a local_accessor, a grid_result or a condition works only as an argument of "
        "launch, and not as a member or a lambda's capture. Pass it by itself");
    if constexpr (requires { typename Other::echelon_accessor; }) argument.place_in(layout);
  }
};
#endif

}  // namespace ECHELON_DETAIL
}  // namespace echelon
