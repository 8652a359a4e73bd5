#pragma once

// The conjugate gradient for Poisson's equation on a square, in two ways. Comes after the grid
// values are imported or included.

namespace cg {

namespace ec = echelon;
using dot = ec::grid_reducer<double>;

/// What the kernels work on. Each array has `side * side` elements.
struct system {
  int side;
  const double* b;
  double *x, *r, *p, *q;
  int* iterations;
  int most_iterations;
  double tolerance;  // for the square of the residual

  [[nodiscard]] __host__ __device__ int size() const { return side * side; }

  /// Element `i` of the matrix times `v`. Past the end it gives the last one.
  [[nodiscard]] __host__ __device__ double product(const double* v, int i) const {
    i = i < size() ? i : size() - 1;
    const int column = i % side;
    return 4 * v[i] - (column > 0 ? v[i - 1] : 0) - (column < side - 1 ? v[i + 1] : 0) -
           (i >= side ? v[i - side] : 0) - (i < size() - side ? v[i + side] : 0);
  }

  /// A tile's part of the matrix times `p`.
  [[nodiscard]] __device__ auto product(const auto& t) const {
    return ec::map([&](int i) { return product(p, i); }, t.indices());
  }
};

__device__ auto plus_times(const auto& a, double k, const auto& b) {
  return ec::map([=](double u, double v) { return u + k * v; }, a, b);
}

/// `sum`, and the caller's part of a dot product.
__device__ double own_dot(const auto& t, const auto& a, const auto& b, double sum = 0) {
  return t.fold(sum, ec::map([](double u, double v) { return u * v; }, a, b));
}

/// One cooperative launch, for a system that the GPU's registers hold.
template <int Runs>
struct in_registers {
  __device__ void operator()(auto h, system s, dot sum) const {
    const auto t = ec::tile<2, Runs>(h, ec::grid, s.size());
    auto r = t.load(s.b), p = r, x = decltype(r){};
    int done = 0;
    for (double rr = sum.reduce(h, own_dot(t, r, r)); rr > s.tolerance && done < s.most_iterations;
         ++done) {
      t.store(s.p, p);
      h.sync(ec::grid);
      const auto q = s.product(t);
      const double alpha = rr / sum.reduce(h, own_dot(t, p, q));
      x = plus_times(x, alpha, p);
      r = plus_times(r, -alpha, q);
      const double next_rr = sum.reduce(h, own_dot(t, r, r));
      p = plus_times(r, next_rr / rr, p);
      rr = next_rr;
    }
    t.store(s.x, x);
    if (h.is_first()) *s.iterations = done;
  }
};

/// After an exact solution, the next step has no length.
__device__ inline double ratio(double above, double below) { return below > 0 ? above / below : 0; }

struct start {
  __device__ void operator()(auto h, system s, dot rr, double* first_rr) const {
    double mine = 0;
    for (const int i : h.stride(s.size())) {
      s.x[i] = 0;
      s.p[i] = s.r[i] = s.b[i];
      mine += s.b[i] * s.b[i];
    }
    rr.add(h, mine, [&](double total) { *first_rr = total, *s.iterations = 0; });
  }
};

struct multiply {
  __device__ void operator()(auto h, system s, dot pq) const {
    double mine = 0;
    for (const auto t : ec::tiles<2>(h, ec::grid, s.size())) {
      const auto q = s.product(t);
      mine = own_dot(t, t.load(s.p), q, mine);
      t.store(s.q, q);
    }
    pq.add(h, mine);
  }
};

// [cg-descend]
struct descend {
  __device__ void operator()(auto h, system s, const double* old_rr, ec::grid_result<double> pq,
                             ec::grid_reducer<double> rr) const {
    double mine = 0;
    for (const auto t : ec::tiles<2>(h, ec::grid, s.size())) {
      const auto x = t.load(s.x), r = t.load(s.r), p = t.load(s.p), q = t.load(s.q);
      const double before = *old_rr, alpha = ratio(before, pq.get(h));
      const auto next_r = plus_times(r, -alpha, q);
      mine = own_dot(t, next_r, next_r, mine);
      t.store(s.x, plus_times(x, alpha, p));
      t.store(s.r, next_r);
    }
    rr.add(h, mine);
  }
};
// [end]

// [cg-redirect]
struct redirect {
  __device__ void operator()(auto h, system s, const double* old_rr, ec::grid_result<double> rr,
                             double* new_rr, ec::condition more) const {
    const int done = h.is_first() ? *s.iterations + 1 : 0;
    double left = 0;
    for (const auto t : ec::tiles<2>(h, ec::grid, s.size())) {
      const auto r = t.load(s.r), p = t.load(s.p);
      const double before = *old_rr;
      left = rr.get(h);
      t.store(s.p, plus_times(r, ratio(left, before), p));
    }
    if (!h.is_first()) return;
    *new_rr = left;
    *s.iterations = done;
    more.set(left > s.tolerance && done < s.most_iterations);
  }
};
// [end]

/// Three launches for each iteration, for a system of any size.
struct in_graph {
  ec::graph steps;
  ec::grid_value<double> rr, pq;

  /// `kept` has room for two squares of the residual, which take turns.
  void solve(cudaStream_t stream, const auto& h, const system& s, double* kept) {
    // [cg-loop]
    steps.run(stream, [&](ec::graph::recorder& g) {
      const ec::condition more = g.condition(true);
      ec::launch(g, h, start{}, s, rr, kept);
      g.repeat_while(more, [&](ec::graph::recorder& body) {
        for (const int k : {0, 1}) {  // two iterations in each turn
          ec::launch(body, h, multiply{}, s, pq);
          ec::launch(body, h, descend{}, s, kept + k, pq.result(), rr);
          ec::launch(body, h, redirect{}, s, kept + k, rr.result(), kept + 1 - k, more);
        }
      });
    });
    // [end]
  }
};

}  // namespace cg
