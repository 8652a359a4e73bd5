#pragma once

#include <algorithm>
#include <cstdlib>
#include <echelon/linkage.hpp>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace echelon::ECHELON_DETAIL {

/// A slot for each key that was asked for lately. One that a caller holds is never dropped, so
/// callers with the same key always meet in the same slot.
template <class Slot, std::size_t Capacity>
class recent_slots {
 public:
  /// It is emptied when its binary ends, but stays usable, since a static's destructor may compile.
  static recent_slots& instance() {
    static recent_slots* const slots = [] {
      std::atexit([] { instance().clear(); });
      return new recent_slots;
    }();
    return *slots;
  }

  std::shared_ptr<Slot> at(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(slots_, key, &entry::first);
    if (found == slots_.end()) {
      slots_.emplace_back(key, std::make_shared<Slot>());
    } else {
      slots_.splice(slots_.end(), slots_, found);
    }
    std::shared_ptr<Slot> wanted = slots_.back().second;
    for (auto oldest = slots_.begin(); oldest != slots_.end() && slots_.size() > Capacity;) {
      oldest = oldest->second.use_count() == 1 ? slots_.erase(oldest) : std::next(oldest);
    }
    return wanted;
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    slots_.clear();
  }

 private:
  using entry = std::pair<std::string, std::shared_ptr<Slot>>;

  std::mutex mutex_;
  std::list<entry> slots_;
};

}  // namespace echelon::ECHELON_DETAIL
