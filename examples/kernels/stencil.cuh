#pragma once

// Comes after echelon is imported or included.

/// Sums each cell with its four neighbours, through a tile with a border of one cell.
struct stencil {
  static constexpr int width = 32;
  static constexpr int height = 8;
  using tile_type = echelon::local_accessor<int, height + 2, width + 2>;

  static constexpr auto default_config() { return echelon::block_dims<width, height>(); }

  template <class H>
  __device__ void operator()(H h, const int* in, int* out, int nx, int ny, tile_type tile) const {
    const auto me = h.index(echelon::thread, echelon::block);
    const int left = static_cast<int>(h.index(echelon::block).x) * width;
    const int top = static_cast<int>(h.index(echelon::block).y) * height;

    for (const int i : h.stride((height + 2) * (width + 2), echelon::thread, echelon::block)) {
      const int x = left + i % (width + 2) - 1;
      const int y = top + i / (width + 2) - 1;
      tile.data()[i] = x >= 0 && x < nx && y >= 0 && y < ny ? in[y * nx + x] : 0;
    }
    h.sync(echelon::block);

    const int x = left + static_cast<int>(me.x);
    const int y = top + static_cast<int>(me.y);
    if (x >= nx || y >= ny) return;
    out[y * nx + x] = tile(me.y + 1, me.x + 1) + tile(me.y, me.x + 1) + tile(me.y + 2, me.x + 1) +
                      tile(me.y + 1, me.x) + tile(me.y + 1, me.x + 2);
  }
};
