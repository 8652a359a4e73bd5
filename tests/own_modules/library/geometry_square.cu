module;

#include <echelon/module.hpp>

export module geometry:square;

export namespace geometry {

/// From definitions that importers do not have.
inline constexpr int sides = SIDES;
inline constexpr char corners[] = CORNERS;

struct square {
  int side;
  [[nodiscard]] __host__ __device__ constexpr int area() const { return side * side; }
};

inline constexpr square point{0};

__device__ int outline(const square& shape) { return sides * shape.side; }

template <int Times>
__device__ int scaled(int length) {
  return Times * length;
}

}  // namespace geometry
