#pragma once

#include <echelon/linkage.hpp>
#include <utility>

namespace echelon::ECHELON_DETAIL {

/// For a static that is never destroyed, since the destructor of another one may use it.
template <class T>
class lasting {
 public:
  template <class... Args>
  explicit lasting(Args&&... args) : value_(new T(std::forward<Args>(args)...)) {}

  T& operator*() const { return *value_; }
  T* operator->() const { return value_; }

 private:
  T* value_;
};

/// For a static beside a `lasting` one, which gives back what that holds when its binary ends.
template <class T>
struct ending {
  T& value;

  ~ending() { value.end(); }  // NOLINT(bugprone-exception-escape): nothing could handle it
};

}  // namespace echelon::ECHELON_DETAIL
