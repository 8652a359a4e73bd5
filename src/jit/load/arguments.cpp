#include <algorithm>
#include <cstring>
#include <echelon/error.hpp>
#include <echelon/jit/arguments.hpp>

#include "jit/load/pointers.hpp"
#include "jit/source/type_names.hpp"
#include "support/append_only_map.hpp"
#include "support/lasting.hpp"
#include "support/text.hpp"

namespace echelon {
namespace ECHELON_DETAIL {
namespace {

/// What CUDA allows for all of a kernel's parameters.
constexpr size_t most_bytes = 32764;

constexpr size_t words_for(size_t bytes) { return (bytes + sizeof(u64) - 1) / sizeof(u64); }

}  // namespace

/// A node in the tree of all sequences that lists have had, so that a launch compares one pointer.
class type_sequence {
 public:
  type_sequence() = default;
  type_sequence(const type_sequence* before, const list_item& item)
      : before_(before),
        last_(item.type),
        variant_(before->variant_ | item.variant << before->accessors_ * accessor_variant::bits),
        accessors_(before->accessors_ + (item.variant != 0 ? 1 : 0)),
        bytes_(before->bytes_ + std::max<size_t>(item.variant != 0 ? 0 : item.type->size, 1)) {}

  static type_sequence& none() {
    static const lasting<type_sequence> root;
    return *root;
  }

  type_sequence& with(const list_item& item) {
    const step key{item.type, item.variant};
    if (type_sequence* known = next_.find(key, hash(item.type))) return *known;
    if (item.variant != 0 && accessors_ == 64 / accessor_variant::bits)
      throw error(concat("a launch takes at most ", accessors_, " of jit::local"));
    if (item.type->size > most_bytes - std::min(bytes_, most_bytes)) {
      throw error(concat("with this one, the arguments have ", bytes_ + item.type->size,
                         " bytes, but a kernel takes at most ", most_bytes));
    }
    return next_.insert(key, hash(item.type), this, item);
  }

  /// Whether `item` is like the last of this sequence.
  [[nodiscard]] bool ends_as(const list_item& item) const {
    // Each binary describes a type for itself.
    return *last_->type == *item.type->type && last_->name == item.type->name &&
           last_->size == item.type->size &&
           variant_ ==
               (before_->variant_ | item.variant << before_->accessors_ * accessor_variant::bits);
  }

  [[nodiscard]] const type_description& last() const { return *last_; }

  list_access::described after(type_list first) {
    const type_list* whole = whole_.find(first.data(), hash(first.data()));
    if (whole == nullptr) whole = &whole_.insert(first.data(), hash(first.data()), join_to(first));
    return {*whole, variant_};
  }

 private:
  using step = std::pair<const type_description*, u64>;

  static u64 hash(const type_description* type) { return reinterpret_cast<std::uintptr_t>(type); }

  [[nodiscard, gnu::cold]] type_list join_to(type_list first) const {
    std::vector<type_description> types;
    for (const type_sequence* at = this; at->before_ != nullptr; at = at->before_)
      types.push_back(*at->last_);
    types.insert(types.end(), first.rbegin(), first.rend());
    std::ranges::reverse(types);
    return with_own_address(types);
  }

  const type_sequence* before_ = nullptr;
  const type_description* last_ = nullptr;
  u64 variant_ = 0;
  unsigned accessors_ = 0;
  size_t bytes_ = 0;
  append_only_map<step, type_sequence, 1> next_;
  append_only_map<const type_description*, type_list, 1> whole_;
};

list_access::described list_access::describe(const jit::arguments& list, type_list first) {
  return (list.empty() ? type_sequence::none() : *list.entries_.back().types).after(first);
}

}  // namespace ECHELON_DETAIL

using detail::concat;

void jit::arguments::append(const detail::list_item& item) {
  detail::type_sequence& types =
      (empty() ? detail::type_sequence::none() : *entries_.back().types).with(item);
  const std::size_t word = words_.size();
  words_.resize(word + detail::words_for(item.kept_bytes));
  std::memcpy(&words_[word], item.kept, item.kept_bytes);
  const std::size_t late_bytes =
      (empty() ? 0 : entries_.back().late_bytes) +
      (item.make != nullptr ? detail::words_for(item.type->size) * sizeof(detail::u64) : 0);
  entries_.push_back({&types,
                      word,
                      {static_cast<detail::u32>(item.type->size), item.is_empty, item.is_linked},
                      item.make,
                      late_bytes});
}

void jit::arguments::replace(std::size_t index, const detail::list_item& item) {
  if (index >= size())
    throw error(concat("cannot set the argument at index ", index, ": the list has ", size()));
  entry& old = entries_[index];
  if (!old.types->ends_as(item) || (old.make == nullptr) != (item.make == nullptr) ||
      (index + 1 < size() ? entries_[index + 1].word : words_.size()) - old.word !=
          detail::words_for(item.kept_bytes)) {
    const auto name = [](const detail::type_description& type) -> std::string {
      if (type.kind == detail::type_kind::runtime_accessor) return "a jit::local";
      if (*type.type == typeid(detail::untyped_bytes)) return "bytes of no type";
      return detail::host_name(type);
    };
    throw error(
        concat("cannot set the argument at index ", index, " from ", name(*item.type), ": it is ",
               name(old.types->last()),
               ". It keeps the type that it was given as, and a jit::local its element and rank"));
  }
  std::memcpy(&words_[old.word], item.kept, item.kept_bytes);
  old.make = item.make;
}

void jit::arguments::push_back_bytes(const void* bytes, std::size_t size) {
  if (bytes == nullptr || size == 0 || size > detail::most_bytes) {
    throw error(concat("push_back_bytes takes the address of 1 to ", detail::most_bytes,
                       " bytes, but got ", bytes == nullptr ? "null" : concat(size)));
  }
  static const detail::lasting<detail::append_only_map<std::size_t, detail::type_description, 4>>
      by_size;
  const detail::type_description* type = by_size->find(size, size);
  if (type == nullptr) {
    detail::type_description described = detail::describe_type<detail::untyped_bytes>();
    described.size = size;
    type = &by_size->insert(size, size, described);
  }
  append({type, 0, false, bytes, size, nullptr});
}

void jit::arguments::append_pointer(const void* address, const named_type& element, bool is_const) {
  struct named_pointer {
    named_pointer(const std::string& pointee, const char* end) : name(pointee + end) {
      type.name = name.c_str();
    }
    std::string name;
    std::size_t alignment = detail::alignment_for(name);
    detail::type_description type = detail::describe_type<void*>();
  };
  static const detail::lasting<
      std::array<detail::append_only_map<std::string, named_pointer, 5>, 2>>
      all;
  auto& by_name = (*all)[is_const ? 1 : 0];
  const std::size_t hash = std::hash<std::string>()(element.name());
  const named_pointer* known = by_name.find(element.name(), hash);
  if (known == nullptr)
    known = &by_name.insert(element.name(), hash, element.name(), is_const ? " const*" : "*");
  if (const std::size_t past = reinterpret_cast<std::uintptr_t>(address) & (known->alignment - 1)) {
    throw error(concat("the address is ", past, " bytes past a multiple of ", known->alignment,
                       ", which is the alignment of ", element.name()));
  }
  append({&known->type, 0, false, static_cast<const void*>(&address), sizeof address, nullptr});
}

void jit::arguments::clear() {
  entries_.clear();
  words_.clear();
}

}  // namespace echelon
