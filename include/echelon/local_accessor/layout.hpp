#pragma once

#include <echelon/hierarchy/arithmetic.hpp>

namespace echelon::ECHELON_DETAIL {

/// What CUDA guarantees for the start of dynamic shared memory.
inline constexpr u32 shared_base_alignment = 16;

/// Hands out a launch's dynamic shared memory. Sizes saturate, so one that overflows is refused
/// like any other that is too large.
class shared_layout {
 public:
  static constexpr u64 overflow = largest<u64>;

  ECHELON_HOST_DEVICE constexpr explicit shared_layout(u64 taken) : size_(taken) {}

  /// Returns the offset of an array, which is aligned as the base is, so that the kernel can use
  /// vector loads. One that needs more gets slack, within which the kernel rounds its address up.
  ECHELON_HOST_DEVICE constexpr u32 place(u64 element_size, u64 alignment, u32 n, u32 m, u32 k) {
    const u64 offset = add(size_, (0 - size_) & (shared_base_alignment - 1));
    const u64 slack = alignment > shared_base_alignment ? alignment - shared_base_alignment : 0;
    size_ = add(add(offset, slack), multiply(multiply(u64{n} * m, k), element_size));
    return static_cast<u32>(offset);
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
