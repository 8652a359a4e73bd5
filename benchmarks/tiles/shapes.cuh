#pragma once

// The lengths of the rows, and the shapes that both forms may take for each.

#include <algorithm>

#include "handwritten.cuh"
#include "tiled.hpp"
// It needs the import.
#include "kernels/rows.cuh"

namespace contest {

/// `Threads` in each of `Blocks` blocks hold a row, in `Runs` runs each.
template <unsigned Threads, int Runs, unsigned Blocks = 1>
struct shape {
  static constexpr int runs = Runs;
  using level =
      std::conditional_t<(Blocks > 1), ec::cluster_level,
                         std::conditional_t<Threads == 32, ec::warp_level, ec::block_level>>;
  template <unsigned Length>
  using team = handwritten::team<Threads, Blocks, Runs, Length % 8 == 0 ? 0 : Length>;
  static constexpr unsigned block = team<0>::block;

  static std::string name() {
    return (Blocks > 1 ? std::to_string(Blocks) + 'x' : "") + std::to_string(Threads) + 'x' +
           std::to_string(Runs);
  }

  static auto hierarchy(unsigned count) {
    const auto blocks = ec::block_dims<block>() & ec::grid_dims(count * Threads / block);
    if constexpr (Blocks > 1)
      return blocks & ec::cluster_dims<Blocks>();
    else
      return blocks;
  }

  template <template <int, class> class Functor, class... Args>
  static entry tiled(const char* functor, unsigned count, Args... args) {
    return contest::tiled<Functor<Runs, level>>(
        name(), hierarchy(count),
        [=] { return program().specialize(functor, Runs, ec::jit::type<level>); }, args...);
  }

  template <class... Params, class... Args>
  static entry by_hand(void (*kernel)(Params...), unsigned count, Args... args) {
    return {"handwritten", name(),
            [=](cudaStream_t on) { ec::launch(on, hierarchy(count), kernel, args...); }};
  }
};

template <unsigned Length, class... Shapes>
struct length {
  static constexpr unsigned n = Length;

  static void each_shape(auto f) { (f(Shapes{}), ...); }
};

/// Adds `make(length, count)` for each length, with few rows and with many.
void add_lengths(std::vector<row>& all, const std::string& kernel, auto make) {
  const auto add = [&](auto length) {
    for (const unsigned count : {32U, 8192U}) {
      all.push_back(make(length, count));
      all.back().name = kernel + '_' + std::to_string(count) + 'x' + std::to_string(length.n);
    }
  };
  add(length<1000, shape<32, 4>, shape<128, 1>>{});
  add(length<4096, shape<128, 4>, shape<256, 2>, shape<512, 1>>{});
  add(length<11008, shape<288, 5>, shape<352, 4>, shape<480, 3>, shape<352, 1, 4>>{});
  add(length<32000, shape<512, 8>, shape<1024, 4>, shape<352, 3, 4>, shape<256, 4, 4>,
             shape<128, 4, 8>>{});
  add(length<1001, shape<32, 4>, shape<128, 1>>{});
  add(length<4087, shape<128, 4>, shape<256, 2>, shape<512, 1>>{});
}

/// For the plain kernels that give the expected results, with a block of 256 for each row.
template <class Op>
__device__ float over_row(unsigned n, float first, Op op, auto element) {
  __shared__ float parts[256];
  __syncthreads();
  parts[threadIdx.x] = first;
  for (unsigned i = threadIdx.x; i < n; i += 256)
    parts[threadIdx.x] = op(parts[threadIdx.x], element(i));
  __syncthreads();
  for (const float part : parts) first = op(first, part);
  return first;
}

/// Spoils what a launch should write.
inline void spoil(void* out, std::size_t bytes) { ec::check(cudaMemset(out, 0x7f, bytes)); }

}  // namespace contest
