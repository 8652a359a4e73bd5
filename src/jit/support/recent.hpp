#pragma once

#include <algorithm>
#include <echelon/linkage.hpp>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace echelon::ECHELON_DETAIL {

/// The values that were asked for last, by key. Any thread may use it.
template <class T>
class recent {
 public:
  explicit recent(std::size_t capacity) : capacity_(capacity) {}

  /// Null if it has none.
  std::shared_ptr<T> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    return touch(key) ? entries_.front().second : nullptr;
  }

  /// Gives the value of `key`, which is `value` unless it has one already.
  std::shared_ptr<T> keep(const std::string& key, std::shared_ptr<T> value) {
    const std::scoped_lock lock(mutex_);
    if (!touch(key)) entries_.emplace_front(key, std::move(value));
    if (entries_.size() > capacity_) entries_.pop_back();
    return entries_.front().second;
  }

  std::vector<std::shared_ptr<T>> all() {
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<T>> values(entries_.size());
    std::ranges::transform(entries_, values.begin(), &entry::second);
    return values;
  }

  void erase(const std::shared_ptr<T>& value) {
    const std::scoped_lock lock(mutex_);
    entries_.remove_if([&](const entry& any) { return any.second == value; });
  }

  /// Forgets all, and stays usable.
  void end() {
    const std::scoped_lock lock(mutex_);
    entries_.clear();
  }

 private:
  using entry = std::pair<std::string, std::shared_ptr<T>>;

  bool touch(const std::string& key) {
    const auto found = std::ranges::find(entries_, key, &entry::first);
    if (found == entries_.end()) return false;
    entries_.splice(entries_.begin(), entries_, found);
    return true;
  }

  std::size_t capacity_;
  std::mutex mutex_;
  std::list<entry> entries_;
};

}  // namespace echelon::ECHELON_DETAIL
