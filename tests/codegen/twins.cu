// Pairs of kernels, `X_echelon` and `X_twin`, that do the same with the same index width.
// compare.cmake holds the first to the machine code of the second.
#ifdef ECHELON_IMPORT
import echelon;
#else
#include <echelon/echelon.hpp>
#endif

namespace ec = echelon;
using u64 = unsigned long long;

#define KERNEL extern "C" __global__ void

using line = decltype(ec::grid_dims(1) & ec::block_dims<256>());
using any_line = decltype(ec::grid_dims(1) & ec::block_dims(1));
using plane = decltype(ec::grid_dims(1, 1) & ec::block_dims<32, 8>());
using space = decltype(ec::grid_dims(1, 1, 1) & ec::block_dims<8, 4, 2>());
using clusters = decltype(ec::grid_dims(1) & ec::cluster_dims<4>() & ec::block_dims<128>());

KERNEL rank_1d_echelon(line h, float* x) { x[h.rank()] = 1; }
KERNEL rank_1d_twin(float* x) { x[u64{blockIdx.x} * 256 + threadIdx.x] = 1; }

KERNEL rank_32_bits_echelon(line h, float* x) { x[h.rank_as<unsigned>()] = 1; }
KERNEL rank_32_bits_twin(float* x) { x[blockIdx.x * 256 + threadIdx.x] = 1; }

KERNEL rank_dynamic_echelon(any_line h, float* x) { x[h.rank()] = 1; }
KERNEL rank_dynamic_twin(float* x) { x[u64{blockIdx.x} * blockDim.x + threadIdx.x] = 1; }

KERNEL rank_2d_echelon(plane h, float* x) { x[h.rank()] = 1; }
KERNEL rank_2d_twin(float* x) {
  x[(u64{blockIdx.y} * gridDim.x + blockIdx.x) * 256 + (threadIdx.y * 32 + threadIdx.x)] = 1;
}

KERNEL rank_3d_echelon(space h, float* x) { x[h.rank()] = 1; }
KERNEL rank_3d_twin(float* x) {
  const u64 block = u64{blockIdx.z * gridDim.y + blockIdx.y} * gridDim.x + blockIdx.x;
  x[block * 64 + ((threadIdx.z * 4 + threadIdx.y) * 8 + threadIdx.x)] = 1;
}

KERNEL index_2d_echelon(plane h, float* x, u64 pitch) {
  const auto at = h.index();
  x[at.y * pitch + at.x] = 1;
}
KERNEL index_2d_twin(float* x, u64 pitch) {
  x[u64{blockIdx.y * 8 + threadIdx.y} * pitch + (u64{blockIdx.x} * 32 + threadIdx.x)] = 1;
}

KERNEL warps_echelon(plane h, unsigned* x) {
  x[h.rank(ec::warp, ec::block)] = h.rank(ec::thread, ec::warp) + h.count(ec::warp, ec::block);
}
KERNEL warps_twin(unsigned* x) {
  const unsigned rank = threadIdx.y * 32 + threadIdx.x;
  x[rank / 32] = rank % 32 + 8;
}

KERNEL clusters_echelon(clusters h, unsigned* x) {
  x[h.rank(ec::cluster)] = h.rank(ec::thread, ec::cluster);
}
KERNEL clusters_twin([[maybe_unused]] unsigned* x) {
#ifdef __CUDA_ARCH__
  x[__clusterIdx().x] = __clusterRelativeBlockRank() * 128 + threadIdx.x;
#endif
}

KERNEL hardware_echelon(unsigned* x) { x[ec::block.rank(ec::thread)] = ec::block.count(); }
KERNEL hardware_twin(unsigned* x) {
  x[(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] =
      blockDim.x * blockDim.y * blockDim.z;
}

KERNEL grid_stride_echelon(line h, float* x, u64 n) {
  for (const u64 i : h.stride(n)) x[i] *= 2;
}
KERNEL grid_stride_twin(float* x, u64 n) {
  for (u64 i = u64{blockIdx.x} * 256 + threadIdx.x; i < n; i += u64{gridDim.x} * 256) x[i] *= 2;
}

KERNEL signed_stride_echelon(line h, float* x, long long n) {
  for (const long long i : h.stride(n)) x[i] *= 2;
}
KERNEL signed_stride_twin(float* x, long long n) {
  const long long step = gridDim.x * 256LL;
  for (long long i = blockIdx.x * 256LL + threadIdx.x; i < n; i += step) x[i] *= 2;
}

KERNEL int_stride_echelon(line h, float* x, int n) {
  for (const int i : h.stride(n)) x[i] *= 2;
}
KERNEL int_stride_twin(float* x, int n) {
  const int step = static_cast<int>(blockDim.x * gridDim.x);
  for (int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < n; i += step) x[i] *= 2;
}

KERNEL warp_stride_echelon(line h, float* x, int n) {
  for (const int i : h.stride(n, ec::thread, ec::warp)) x[i] *= 2;
}
KERNEL warp_stride_twin(float* x, int n) {
  for (int i = static_cast<int>(threadIdx.x % 32); i < n; i += 32) x[i] *= 2;
}

KERNEL block_stride_echelon(line h, float* x, int n) {
  for (const int i : h.stride(n, ec::thread, ec::block)) x[i] *= 2;
}
KERNEL block_stride_twin(float* x, int n) {
  for (int i = static_cast<int>(threadIdx.x); i < n; i += 256) x[i] *= 2;
}

KERNEL fixed_stride_echelon(line h, float* x) {
  for (const int i : h.stride(1000, ec::thread, ec::block)) x[i] = static_cast<float>(i % 36);
}
KERNEL fixed_stride_twin(float* x) {
  for (int i = static_cast<int>(threadIdx.x); i < 1000; i += 256) x[i] = static_cast<float>(i % 36);
}

KERNEL sub_groups_echelon(line h, unsigned* x) {
  x[h.rank(ec::lanes<8>, ec::warpgroup)] =
      h.rank(ec::thread, ec::lanes<8>) + h.rank(ec::warpgroup, ec::block);
}
KERNEL sub_groups_twin(unsigned* x) {
  x[threadIdx.x % 128 / 8] = threadIdx.x % 8 + threadIdx.x / 128;
}

KERNEL is_first_echelon(plane h, unsigned* x) {
  if (h.is_first(ec::thread, ec::warp)) x[0] = 1;
  if (h.is_first()) x[2] = 1;
}
KERNEL is_first_twin(unsigned* x) {
  if ((threadIdx.y * 32 + threadIdx.x) % 32 == 0) x[0] = 1;
  if ((threadIdx.x | threadIdx.y | blockIdx.x | blockIdx.y) == 0) x[2] = 1;
}

KERNEL lanes_stride_echelon(line h, float* x, int n) {
  for (const int i : h.stride(n, ec::thread, ec::lanes<8>)) x[i] *= 2;
}
KERNEL lanes_stride_twin(float* x, int n) {
  for (int i = static_cast<int>(threadIdx.x % 8); i < n; i += 8) x[i] *= 2;
}

KERNEL plane_stride_echelon(plane h, float* cells, int nx, int ny) {
  for (const auto [x, y] : h.stride({nx, ny})) cells[y * nx + x] *= 2;
}
KERNEL plane_stride_twin(float* cells, int nx, int ny) {
  for (int y = int(blockIdx.y * 8 + threadIdx.y); y < ny; y += int(gridDim.y * 8)) {
    for (int x = int(blockIdx.x * 32 + threadIdx.x); x < nx; x += int(gridDim.x * 32))
      cells[y * nx + x] *= 2;
  }
}

/// Something for a barrier to order.
__device__ __forceinline__ void around(unsigned* x, auto barrier) {
  x[threadIdx.x] = 1;
  barrier();
  x[threadIdx.x ^ 1] += 1;
}

KERNEL sync_lanes_echelon(line h, unsigned* x) {
  around(x, [&] { h.sync(ec::lanes<8>); });
}
KERNEL sync_lanes_twin(unsigned* x) {
  around(x, [] { __syncwarp(0xFFU << (threadIdx.x & 24)); });
}

KERNEL sync_warp_echelon(line h, unsigned* x) {
  around(x, [&] { h.sync(ec::warp); });
}
KERNEL sync_warp_twin(unsigned* x) {
  around(x, [] { __syncwarp(); });
}

KERNEL sync_warps_echelon(line h, unsigned* x) {
  around(x, [&] { h.sync(ec::warpgroup); });
}
KERNEL sync_warps_twin(unsigned* x) {
  around(x, [] {
    if (threadIdx.x < 128)  // NOLINT(bugprone-branch-clone): it does not read the instructions
      asm volatile("barrier.sync 1, 128;" : : : "memory");
    else
      asm volatile("barrier.sync 2, 128;" : : : "memory");
  });
}

KERNEL sync_block_echelon(any_line h, unsigned* x) {
  around(x, [&] { h.sync(ec::block); });
}
KERNEL sync_block_twin(unsigned* x) {
  around(x, [] { __syncthreads(); });
}

KERNEL sync_cluster_echelon(clusters h, unsigned* x) {
  around(x, [&] { h.sync(ec::cluster); });
}
KERNEL sync_cluster_twin(unsigned* x) {
  around(x, [] {
#ifdef __CUDA_ARCH__
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
#endif
  });
}

// The twins of accessors carve up dynamic shared memory at an offset that the host works out.

KERNEL static_tile_echelon(plane h, float* x, ec::local_accessor<float, 8, 33> tile) {
  const auto me = h.index(ec::thread, ec::block);
  tile(me.y, me.x) = x[me.x];
  __syncthreads();
  x[me.x] = tile(7 - me.y, me.x);
}
KERNEL static_tile_twin(float* x, unsigned offset) {
  extern __shared__ float4 memory[];
  auto* tile = reinterpret_cast<float*>(memory + offset / 16);
  tile[threadIdx.y * 33 + threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[(7 - threadIdx.y) * 33 + threadIdx.x];
}

KERNEL dynamic_tile_echelon(plane h, float* x,
                            ec::local_accessor<float, ec::dynamic, ec::dynamic> tile) {
  const auto me = h.index(ec::thread, ec::block);
  tile(me.y, me.x) = x[me.x];
  __syncthreads();
  x[me.x] = tile(tile.extent(0) - 1 - me.y, me.x);
}
KERNEL dynamic_tile_twin(float* x, unsigned rows, unsigned width, unsigned offset) {
  extern __shared__ float4 memory[];
  auto* tile = reinterpret_cast<float*>(memory + offset / 16);
  tile[threadIdx.y * width + threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[(rows - 1 - threadIdx.y) * width + threadIdx.x];
}
