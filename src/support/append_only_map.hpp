#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <echelon/linkage.hpp>
#include <memory>
#include <mutex>

namespace echelon::ECHELON_DETAIL {

/// A map whose entries stay until it is destroyed, so that a lookup needs no lock.
template <class Key, class Value, unsigned BucketBits>
class append_only_map {
 public:
  constexpr append_only_map() = default;
  append_only_map(const append_only_map&) = delete;
  append_only_map& operator=(const append_only_map&) = delete;

  ~append_only_map() {
    for (auto& bucket : buckets_) {
      for (node* next = bucket.load(); next != nullptr;) {
        const std::unique_ptr<node> owned(next);
        next = owned->next;
      }
    }
  }

  Value* find(const Key& key, std::uint64_t hash) {
    node* first = bucket(hash).load(std::memory_order_acquire);
    if (first != nullptr && first->key == key) return &first->value;
    return search(first, key);
  }

  /// Returns the entry for `key`, which is another thread's if that one came first.
  template <class... Args>
  [[gnu::cold, gnu::noinline]] Value& insert(const Key& key, std::uint64_t hash, Args&&... args) {
    const std::scoped_lock lock(writing_);
    if (Value* found = find(key, hash)) return *found;
    auto* added = new node{key, bucket(hash).load(), Value(std::forward<Args>(args)...)};
    bucket(hash).store(added, std::memory_order_release);
    return added->value;
  }

 private:
  struct node {
    Key key;
    node* next;
    Value value;
  };

  [[gnu::cold, gnu::noinline]] static Value* search(node* at, const Key& key) {
    while (at != nullptr && !(at->key == key)) at = at->next;
    return at != nullptr ? &at->value : nullptr;
  }

  std::atomic<node*>& bucket(std::uint64_t hash) {
    // Addresses differ in few bits; multiplying carries those to the top.
    return buckets_[hash * 0x9e3779b97f4a7c15 >> (64 - BucketBits)];
  }

  std::array<std::atomic<node*>, std::size_t{1} << BucketBits> buckets_{};
  std::mutex writing_;
};

}  // namespace echelon::ECHELON_DETAIL
