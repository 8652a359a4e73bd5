#pragma once

// Parameters that refer to the caller's list or function. <span> and <functional> would slow the
// compile of every file that launches.

#include <cstddef>
#include <echelon/linkage.hpp>
#include <initializer_list>

namespace echelon::ECHELON_DETAIL {

/// A braced list, an array, or a container with `data()` and `size()`.
template <class T>
class borrowed_list {
 public:
  borrowed_list() = default;
  borrowed_list(const T* first, std::size_t count) : first_(first), count_(count) {}
  borrowed_list(const std::initializer_list<T>& list) : borrowed_list(list.begin(), list.size()) {}

  template <class Range>
    requires requires(const Range& range) { static_cast<const T*>(range.data()) + range.size(); }
  borrowed_list(const Range& range) : borrowed_list(range.data(), range.size()) {}

  template <std::size_t Count>
  borrowed_list(const T (&array)[Count]) : borrowed_list(array, Count) {}

  [[nodiscard]] const T* begin() const { return first_; }
  [[nodiscard]] const T* end() const { return first_ + count_; }

 private:
  const T* first_ = nullptr;
  std::size_t count_ = 0;
};

template <class Argument>
class borrowed_function {
 public:
  template <class Function>
  explicit borrowed_function(const Function* function)
      : function_(function), call_([](const void* erased, Argument argument) {
          (*static_cast<const Function*>(erased))(argument);
        }) {}

  void operator()(Argument argument) const { call_(function_, argument); }

 private:
  const void* function_;
  void (*call_)(const void*, Argument);
};

}  // namespace echelon::ECHELON_DETAIL
