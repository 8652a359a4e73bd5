#pragma once

#include <cstddef>
#include <echelon/jit/template_argument.hpp>
#include <echelon/launch/binding.hpp>

namespace echelon::ECHELON_DETAIL {

/// A sequence of types. There is one object for each, which lasts.
class type_sequence;
struct list_access;

/// Writes an argument that each launch works out anew from what was `kept`.
using late_argument = void (*)(const void* kept, void* out, CUstream stream, shared_layout& layout);

/// One value on its way into a list.
struct list_item {
  const type_description* type;
  u64 variant;
  bool is_empty;
  const void* kept;
  size_t kept_bytes;
  late_argument make;  // null if the kernel gets just what is kept
  bool is_linked = false;
};

template <class T>
void write_placed(T value, void* out, shared_layout& layout) {
  accessor_placement::place(value, layout);
  __builtin_memcpy(out, static_cast<const void*>(__builtin_addressof(value)), sizeof(T));
}

template <class Accessor>
void place_late(const void* kept, void* out, CUstream, shared_layout& layout) {
  detail::write_placed(*static_cast<const Accessor*>(kept), out, layout);
}

template <class Owner>
void form_late(const void* kept, void* out, CUstream stream, shared_layout& layout) {
  detail::write_placed(detail::kernel_form(stream, **static_cast<Owner* const*>(kept)), out,
                       layout);
}

/// Calls `use` with the item for `value`.
template <class T>
void with_item(T&& value, auto use) {
  using passed = typename formed<T>::type;
  constexpr bool is_runtime_accessor = std::is_same_v<passed, jit::runtime_accessor>;
  list_item item{describe_types<passed>().data(), 0, std::is_empty_v<passed>, nullptr, 0, nullptr};
  item.is_linked = linked<passed>;
  if constexpr (any_has_kernel_form<T>) {
    static_assert(
        std::is_lvalue_reference_v<T> && !is_runtime_accessor,
        "echelon: a list refers to an argument that has a to_kernel_argument, so it takes "
        "no temporary, and none that becomes a jit::local");
    auto* const address = __builtin_addressof(value);
    item.kept = static_cast<const void*>(&address);
    item.kept_bytes = sizeof(void*);
    item.make = form_late<std::remove_reference_t<T>>;
    use(item);
  } else {
    const passed copy = value;
    item.kept = static_cast<const void*>(__builtin_addressof(copy));
    item.kept_bytes = sizeof(passed);
    item.variant = accessor_variant::of(copy);
    // For any other type this is never run, but checks it.
    [[maybe_unused]] constexpr late_argument place = place_late<passed>;
    if constexpr (is_runtime_accessor || is_accessor<passed> || linked<passed>) item.make = place;
    use(item);
  }
}

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// The arguments of a launch, put together at run time. Give it to `launch` in their place. Several
/// threads may launch with one list while none changes it.
///
/// It serves run-time kernels and specialisations, also in `prepare`, `inspect`, `occupancy`,
/// graphs and `specialization::compile`. It takes up to 32,764 bytes. The launch supplies the
/// hierarchy, and gives accessors their memory.
///
/// It is checked like the arguments of a kernel with no signature, once for each sequence of types,
/// of which each new one keeps about 300 bytes an argument for the life of the process. Its numbers
/// convert to their parameters where the types of those are known. A warm launch allocates nothing.
class arguments {
 public:
  using echelon_list = detail::list_access;

  /// Appends a copy of `value`. For a type with a `to_kernel_argument` it keeps the address
  /// instead, and each launch calls that function.
  ///
  /// That object must then stay where it is.
  template <class T>
  void push_back(T&& value) {
    detail::with_item(static_cast<T&&>(value),
                      [this](const detail::list_item& item) { append(item); });
  }

  /// Appends a value of which only the bytes are known, so only its size is checked.
  ///
  /// A specialisation refuses it.
  void push_back_bytes(const void* bytes, std::size_t size);

  /// Appends a pointer to a type that is known only by name, such as `type_named("__half")`. A
  /// kernel's parameter must point to those numbers or vectors of them, to a struct or to `void`.
  ///
  /// Throws `error` for an address that is not aligned for those numbers. The launch refuses one
  /// that is not aligned for the vectors.
  void push_back_pointer(void* address, const named_type& element) {
    append_pointer(address, element, false);
  }

  /// The same for a pointer to const, which no parameter may write through.
  void push_back_pointer(const void* address, const named_type& element) {
    append_pointer(address, element, true);
  }

  /// Replaces an argument. Throws `error` unless there is one at `index`, of the same type.
  template <class T>
  void set(std::size_t index, T&& value) {
    detail::with_item(static_cast<T&&>(value),
                      [&](const detail::list_item& item) { replace(index, item); });
  }

  /// Removes all arguments. It keeps its memory, so that filling it again allocates nothing.
  void clear();

  /// The number of arguments.
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// Whether there are none.
  [[nodiscard]] bool empty() const { return entries_.empty(); }

 private:
  friend detail::list_access;

  struct entry {
    detail::type_sequence* types;  // those up to and including this one
    std::size_t word;              // where its value starts
    detail::argument_size size;
    detail::late_argument make;
    std::size_t late_bytes;  // what `make` writes, for those up to and including this one
  };

  void append(const detail::list_item& item);
  void append_pointer(const void* address, const named_type& element, bool is_const);
  void replace(std::size_t index, const detail::list_item& item);

  std::vector<entry> entries_;
  std::vector<detail::u64> words_;
};

}  // namespace echelon::jit::inline ECHELON_RELEASE

namespace echelon::ECHELON_DETAIL {

template <class... Args>
inline constexpr bool is_list = false;
template <class Arg>
inline constexpr bool is_list<Arg> = std::is_same_v<std::remove_cvref_t<Arg>, jit::arguments>;

/// Points each of `values` whose `conversions` say so to its number in the parameter's type, in
/// `room`. Notes one that does not fit, or an address that is not aligned, in the request.
void convert_numbers(const char* conversions, launch_request& request, void** values,
                     argument_size* sizes, u64* room);

struct list_access {
  struct described {
    type_list types;
    u64 variant;
  };

  /// The list's types, after those of `first`, which are from `describe_types`.
  static described describe(const jit::arguments& list, type_list first);

  /// Stands for the list's types. Null if it is empty.
  static const type_sequence* types_of(const jit::arguments& list) {
    return list.empty() ? nullptr : list.entries_.back().types;
  }

  /// The bytes that `pass` needs. There are slots for the hierarchy and the end too.
  static size_t room_for(const jit::arguments& list) {
    return (list.size() + 2) * (sizeof(void*) + sizeof(argument_size)) +
           (list.empty() ? 0 : list.entries_.back().late_bytes);
  }

  /// `pass` for a list that suits the kernel, and so has no more than the 32 KB that one can take.
  /// `h` comes ahead of the list's arguments unless it is null. So may `conversions` be.
  template <class Action, class H>
  static auto pass(Action action, kernel_state& kernel, launch_request& request, H* h,
                   const jit::arguments& list, const char* conversions = nullptr) {
    auto** const room = static_cast<void**>(__builtin_alloca(room_for(list)));
    const size_t slots = list.size() + 2;
    auto* const sizes = reinterpret_cast<argument_size*>(room + slots);
    auto* const made = reinterpret_cast<char*>(sizes + slots);
    shared_layout layout(request.shared_bytes);
    room[0] = h;
    sizes[0] = {sizeof(H), std::is_empty_v<H>};
    size_t at = h != nullptr ? 1 : 0;
    size_t made_bytes = 0;
    bool has_links = false;
    for (const jit::arguments::entry& entry : list.entries_) {
      room[at] = const_cast<u64*>(&list.words_[entry.word]);
      if (entry.make != nullptr) [[unlikely]] {
        entry.make(room[at], made + made_bytes, request.stream, layout);
        room[at] = made + made_bytes;
        made_bytes = entry.late_bytes;
        has_links |= entry.size.is_linked;
      }
      sizes[at++] = entry.size;
    }
    room[at] = nullptr;
    if (conversions != nullptr) {
      at -= list.size();
      detail::convert_numbers(conversions, request, room + at, sizes + at,
                              static_cast<u64*>(__builtin_alloca(list.size() * sizeof(u64))));
    }
    return detail::deliver(action, kernel, request, layout, room, sizes, has_links);
  }

  /// `skip_argument` for a list.
  template <class Action>
  static void skip(Action& action, const jit::arguments& list, bool only_asks) {
    void* const made = __builtin_alloca(room_for(list));
    shared_layout unused(0);
    for (const jit::arguments::entry& entry : list.entries_) {
      if (!entry.size.is_linked) continue;
      entry.make(&list.words_[entry.word], made, action.stream, unused);
      detail::skip_link(action, made, only_asks);
    }
  }
};

}  // namespace echelon::ECHELON_DETAIL
