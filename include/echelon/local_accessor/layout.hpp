#pragma once

#include <echelon/hierarchy/arithmetic.hpp>

namespace echelon::ECHELON_DETAIL {

/// What CUDA guarantees for the start of dynamic shared memory.
inline constexpr u32 shared_base_alignment = 16;

/// A type that is aligned more strictly gets slack, within which the kernel rounds its address up.
ECHELON_HOST_DEVICE constexpr u64 slack_for(u64 alignment) {
  return alignment > shared_base_alignment ? alignment - shared_base_alignment : 0;
}

/// Hands out a launch's dynamic shared memory. Sizes saturate, so one that overflows is refused
/// like any other that is too large.
class shared_layout {
 public:
  static constexpr u64 overflow = largest<u64>;

  ECHELON_HOST_DEVICE constexpr explicit shared_layout(u64 taken) : size_(taken) {}

  /// Returns an offset that is aligned as the base is, so that the kernel can use vector loads.
  ECHELON_HOST_DEVICE constexpr u32 reserve(u64 bytes) {
    const u64 offset = add(size_, (0 - size_) & (shared_base_alignment - 1));
    size_ = add(offset, bytes);
    return static_cast<u32>(offset);
  }

  /// `reserve` for an array.
  ECHELON_HOST_DEVICE constexpr u32 place(u64 element_size, u64 alignment, u32 n, u32 m, u32 k) {
    return reserve(add(slack_for(alignment), multiply(multiply(u64{n} * m, k), element_size)));
  }

  [[nodiscard]] ECHELON_HOST_DEVICE constexpr u64 size() const { return size_; }

 private:
  ECHELON_HOST_DEVICE static constexpr u64 add(u64 left, u64 right) {
    return left > overflow - right ? overflow : left + right;
  }
  ECHELON_HOST_DEVICE static constexpr u64 multiply(u64 left, u64 right) {
    return product_overflows(left, right) ? overflow : left * right;
  }

  u64 size_;
};

}  // namespace echelon::ECHELON_DETAIL
