#pragma once

#include <echelon/linkage.hpp>
#include <utility>

namespace echelon::ECHELON_DETAIL {

/// Gives a variable a value while it lives.
template <class T>
class restoring {
 public:
  restoring(T& variable, T value) : variable_(variable), old_(std::exchange(variable, value)) {}
  restoring(const restoring&) = delete;
  restoring& operator=(const restoring&) = delete;
  ~restoring() { variable_ = old_; }

 private:
  T& variable_;
  T old_;
};

}  // namespace echelon::ECHELON_DETAIL
