#pragma once

// The conjugate gradient of the example as an expert writes it with CUDA alone, and with CUB.

#include <thrust/iterator/counting_iterator.h>

#include <cub/block/block_reduce.cuh>
#include <cub/device/device_reduce.cuh>

namespace peers {

using echelon::check;

struct scalars {
  double rr, alpha, beta;
  unsigned arrived;
  double partials[4096];
};

/// One thread of the block that comes last calls `then(total)`.
template <int Threads, class Then>
__device__ void sum_in_last_block(double mine, scalars* all, Then then) {
  using reduce = cub::BlockReduce<double, Threads>;
  __shared__ typename reduce::TempStorage room;
  mine = reduce(room).Sum(mine);
  unsigned before = 0;
  if (threadIdx.x == 0) {
    all->partials[blockIdx.x] = mine;
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(&all->arrived), "r"(gridDim.x - 1)
                 : "memory");
  }
  if (__syncthreads_or(threadIdx.x == 0 && before == gridDim.x - 1) == 0) return;
  mine = 0;
  for (unsigned at = threadIdx.x; at < gridDim.x; at += Threads) mine += all->partials[at];
  mine = reduce(room).Sum(mine);
  if (threadIdx.x == 0) then(mine);
}

/// Each thread takes two neighbouring elements, of which there is an even number.
__device__ inline int own_pair() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
__device__ inline double2& pair_at(double* all) {
  return reinterpret_cast<double2*>(all)[own_pair()];
}
__device__ inline bool has_pair(const cg::system& s) { return 2 * own_pair() < s.side * s.side; }

__device__ inline double multiply(const cg::system& s) {
  if (!has_pair(s)) return 0;
  const double2 p = pair_at(s.p);
  const double2 q{s.product(s.p, 2 * own_pair()), s.product(s.p, 2 * own_pair() + 1)};
  pair_at(s.q) = q;
  return p.x * q.x + p.y * q.y;
}

__device__ inline double descend(const cg::system& s, double alpha) {
  if (!has_pair(s)) return 0;
  const double2 x = pair_at(s.x), r = pair_at(s.r), p = pair_at(s.p), q = pair_at(s.q);
  const double2 next{r.x - alpha * q.x, r.y - alpha * q.y};
  pair_at(s.x) = {x.x + alpha * p.x, x.y + alpha * p.y};
  pair_at(s.r) = next;
  return next.x * next.x + next.y * next.y;
}

__device__ inline void turn(const cg::system& s, double beta) {
  if (!has_pair(s)) return;
  const double2 r = pair_at(s.r), p = pair_at(s.p);
  pair_at(s.p) = {r.x + beta * p.x, r.y + beta * p.y};
}

__device__ inline double start(const cg::system& s) {
  if (own_pair() == 0) *s.iterations = 0;
  if (!has_pair(s)) return 0;
  const double2 b = reinterpret_cast<const double2*>(s.b)[own_pair()];
  pair_at(s.x) = {0, 0};
  pair_at(s.r) = pair_at(s.p) = b;
  return b.x * b.x + b.y * b.y;
}

template <int Threads>
__global__ void __launch_bounds__(Threads) start_and_sum(cg::system s, scalars* all) {
  sum_in_last_block<Threads>(start(s), all, [&](double rr) { all->rr = rr; });
}

template <int Threads>
__global__ void __launch_bounds__(Threads) multiply_and_sum(cg::system s, scalars* all) {
  const double rr = all->rr;
  sum_in_last_block<Threads>(multiply(s), all, [&](double pq) { all->alpha = cg::ratio(rr, pq); });
}

template <int Threads>
__global__ void __launch_bounds__(Threads) descend_and_sum(cg::system s, scalars* all) {
  const double before = all->rr;
  sum_in_last_block<Threads>(descend(s, all->alpha), all, [&](double rr) {
    all->beta = cg::ratio(rr, before);
    all->rr = rr;
  });
}

__global__ void turn_and_test(cg::system s, const scalars* all, cudaGraphConditionalHandle more) {
  const double left = all->rr;
  turn(s, all->beta);
  if (own_pair() == 0)
    cudaGraphSetConditional(more, ++*s.iterations < s.most_iterations && left > s.tolerance);
}

inline unsigned blocks_for(const cg::system& s, int threads) {
  return static_cast<unsigned>((s.side * s.side / 2 + threads - 1) / threads);
}

/// A WHILE node whose body has two iterations, as the example's has.
template <int Threads>
cudaGraphExec_t while_node(const cg::system& s, scalars* all, cudaStream_t stream) {
  const unsigned blocks = blocks_for(s, Threads);
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  start_and_sum<Threads><<<blocks, Threads, 0, stream>>>(s, all);
  check(cudaStreamEndCapture(stream, &graph));
  cudaGraphNode_t first = nullptr;
  std::size_t count = 1;
  check(cudaGraphGetNodes(graph, &first, &count));

  cudaGraphNodeParams loop{};
  loop.type = cudaGraphNodeTypeConditional;
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  check(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                         cudaGraphCondAssignDefault));
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
  check(cudaGraphAddDependencies(graph, &first, &node, nullptr, 1));
  cudaGraph_t body = loop.conditional.phGraph_out[0];
  check(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0,
                                      cudaStreamCaptureModeGlobal));
  for (int twice = 0; twice < 2; ++twice) {
    multiply_and_sum<Threads><<<blocks, Threads, 0, stream>>>(s, all);
    descend_and_sum<Threads><<<blocks, Threads, 0, stream>>>(s, all);
    turn_and_test<<<blocks, Threads, 0, stream>>>(s, all, loop.conditional.handle);
  }
  check(cudaStreamEndCapture(stream, &body));
  cudaGraphExec_t runnable = nullptr;
  check(cudaGraphInstantiate(&runnable, graph));
  check(cudaGraphDestroy(graph));
  return runnable;
}

__global__ void start_alone(cg::system s) { start(s); }
__global__ void multiply_alone(cg::system s) { multiply(s); }
__global__ void descend_alone(cg::system s, const double* rr, const double* pq) {
  descend(s, cg::ratio(*rr, *pq));
}
__global__ void turn_alone(cg::system s, const double* rr, const double* next_rr, double* left) {
  turn(s, cg::ratio(*next_rr, *rr));
  if (own_pair() == 0) *left = *next_rr;
}

struct products {
  const double *a, *b;
  __device__ double operator()(int i) const { return a[i] * b[i]; }
};

/// The dot products stay on the device, and the host reads the residual from pinned memory.
inline void with_cub(const cg::system& s, double* dots, double* pinned, void* room,
                     std::size_t room_bytes, cudaStream_t stream) {
  const unsigned blocks = blocks_for(s, 256);
  const auto dot = [&](const double* a, const double* b, double* out) {
    check(cub::DeviceReduce::TransformReduce(room, room_bytes, thrust::counting_iterator<int>(0),
                                             out, s.side * s.side, cuda::std::plus<>{},
                                             products{a, b}, 0.0, stream));
  };
  start_alone<<<blocks, 256, 0, stream>>>(s);
  dot(s.r, s.r, dots);
  *pinned = 2 * s.tolerance + 1;
  for (int done = 0; done < s.most_iterations && *pinned > s.tolerance; ++done) {
    double* const rr = dots + done % 2;
    double* const next_rr = dots + 1 - done % 2;
    multiply_alone<<<blocks, 256, 0, stream>>>(s);
    dot(s.p, s.q, dots + 2);
    descend_alone<<<blocks, 256, 0, stream>>>(s, rr, dots + 2);
    dot(s.r, s.r, next_rr);
    turn_alone<<<blocks, 256, 0, stream>>>(s, rr, next_rr, pinned);
    check(cudaStreamSynchronize(stream));
  }
}

}  // namespace peers
