#pragma once

// The types of a call as plain values, for the compiled code that checks them or writes them out.

#include <echelon/jit/layout.hpp>
#include <echelon/jit/local.hpp>
#include <span>
#include <string>

namespace echelon::ECHELON_DETAIL {

enum class type_kind : unsigned char { integer, floating, pointer, runtime_accessor, other };

struct type_description {
  const std::type_info* type;
  size_t size;
  type_kind kind;
  /// A pointer to the type whose layout matters: the pointee, the element, or the type itself.
  const std::type_info* subject;
  type_layout layout;
  bool subject_is_class;
  /// A parameter that is a reference, which all of the above describes as a pointer.
  bool reference;
  /// Set for a pointer to a type that the host knows only by name. It then stands for `type`.
  const char* name = nullptr;
};

template <class T>
struct subject_of {
  using type = T;
};
template <class T>
struct subject_of<T*> : subject_of<std::remove_cv_t<T>> {};
template <class T, size_t... Extents>
struct subject_of<local_accessor<T, Extents...>> : subject_of<std::remove_cv_t<T>> {};

template <class T>
constexpr type_kind kind_of() {
  if (std::is_same_v<T, jit::runtime_accessor>) return type_kind::runtime_accessor;
  if (std::is_floating_point_v<T>) return type_kind::floating;
  if (std::is_pointer_v<T> || std::is_null_pointer_v<T>) return type_kind::pointer;
  return std::is_integral_v<T> || std::is_enum_v<T> ? type_kind::integer : type_kind::other;
}

template <class T>
  requires(!std::is_reference_v<T>)
constexpr type_description describe_type() {
  // CUDA's `__half2` has a copy constructor of its own, so the rule cannot be that of a trivial
  // copy.
  static_assert(
      std::is_trivially_destructible_v<T> && !std::is_polymorphic_v<T>,
      "echelon: a run-time kernel's arguments are copied as bytes, so they can have no "
      "destructor and no virtual function. A jit::arguments stands alone, for all of them");
  using subject = typename subject_of<T>::type;
  type_description result{
      &typeid(T), sizeof(T), kind_of<T>(), &typeid(subject*), {}, std::is_class_v<subject>, false};
  if constexpr (std::is_object_v<subject> && !std::is_same_v<T, jit::runtime_accessor>) {
    result.layout = layout_of<subject>();
  }
  return result;
}

template <class T>
  requires std::is_reference_v<T>
constexpr type_description describe_type() {
  type_description result = describe_type<std::remove_reference_t<T>*>();
  result.reference = true;
  return result;
}

/// Stands for the type of an argument that was given as bytes.
struct untyped_bytes {};

using type_list = std::span<const type_description>;

/// A copy at an address that is never used again, even after a library is unloaded.
type_list with_own_address(type_list types);

/// Its address stands for the types, so a launch compares one pointer.
template <class... Types>
ECHELON_PER_BINARY type_list describe_types() {
  static constexpr type_description types[] = {describe_type<Types>()..., {}};
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): the language makes this thread-safe
  static const type_list kept = with_own_address({types, sizeof...(Types)});
  return kept;
}

/// What the C++ types of a call leave open: the element type and rank of each `runtime_accessor`.
struct accessor_variant {
  static constexpr unsigned bits = 6;

  template <class... Args>
  static u64 of(const Args&... args) {
    static_assert((size_t{std::is_same_v<Args, jit::runtime_accessor>} + ... + 0) <= 64 / bits,
                  "echelon: a launch takes at most 10 of jit::local");
    u64 variant = 0;
    [[maybe_unused]] unsigned shift = 0;
    (add(variant, shift, args), ...);
    return variant;
  }

 private:
  template <class Arg>
  static void add([[maybe_unused]] u64& variant, [[maybe_unused]] unsigned& shift,
                  [[maybe_unused]] const Arg& arg) {
    if constexpr (std::is_same_v<Arg, jit::runtime_accessor>) {
      variant |= u64{arg.element_ << 2 | arg.rank_} << shift;
      shift += bits;
    }
  }
};

/// The type that `pointer` points to, as a source would write it. Throws if it has no such name.
std::string pointee_name(const std::type_info& pointer);

/// With `long long` for each `long`. That is `int64_t` on the host, and this under NVRTC.
std::string with_source_integers(std::string_view type);

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// The name of `T` for use in a source or in the name of a kernel template. The host's `int64_t`
/// and `uint64_t` become the source's, which are `long long` and `unsigned long long`.
///
/// It needs RTTI, as all of `echelon::jit` does.
template <class T>
[[nodiscard]] std::string type_name() {
  return detail::with_source_integers(detail::pointee_name(typeid(T*)));
}

}  // namespace echelon::jit::inline ECHELON_RELEASE
