#pragma once

// The conjugate gradient for Poisson's equation on a square. Comes after the grid values are
// imported or included.

namespace cg {

namespace ec = echelon;
using dot = ec::grid_reducer<double>;
using known_dot = ec::grid_result<double>;

/// What the kernels work on. Each array has `side * side` elements.
struct system {
  int side;
  const double* b;
  double *x, *r, *p, *q;
  int* iterations;
  int most_iterations;
  double tolerance;  // for the square of the residual

  /// One element of the matrix times `v`.
  __host__ __device__ double product(const double* v, int i) const {
    const int column = i % side;
    return 4 * v[i] - (column > 0 ? v[i - 1] : 0) - (column < side - 1 ? v[i + 1] : 0) -
           (i >= side ? v[i - side] : 0) - (i < side * (side - 1) ? v[i + side] : 0);
  }
};

/// After an exact solution, the next step has no length.
__device__ inline double ratio(double above, double below) { return below > 0 ? above / below : 0; }

struct start {
  __device__ void operator()(auto h, system s, dot rr) const {
    double mine = 0;
    for (const int i : h.stride(s.side * s.side)) {
      s.x[i] = 0;
      s.p[i] = s.r[i] = s.b[i];
      mine += s.b[i] * s.b[i];
    }
    if (h.is_first()) *s.iterations = 0;
    rr.add(h, mine);
  }
};

struct multiply {
  __device__ void operator()(auto h, system s, dot pq) const {
    double mine = 0;
    for (const int i : h.stride(s.side * s.side)) {
      const double q = s.product(s.p, i);
      mine += s.p[i] * q;
      s.q[i] = q;
    }
    pq.add(h, mine);
  }
};

// [cg-kernels]
struct descend {
  __device__ void operator()(auto h, system s, known_dot rr, known_dot pq, dot next_rr) const {
    double mine = 0;
    for (const auto t : ec::tiles<2>(h, ec::grid, s.side * s.side)) {
      const auto x = t.load(s.x), r = t.load(s.r), p = t.load(s.p), q = t.load(s.q);
      const double alpha = ratio(rr.get(h), pq.get(h));
      const auto next_r = ec::map([=](double a, double b) { return a - alpha * b; }, r, q);
      t.store(s.x, ec::map([=](double a, double b) { return a + alpha * b; }, x, p));
      t.store(s.r, next_r);
      mine = t.fold(mine, ec::map([](double a) { return a * a; }, next_r));
    }
    next_rr.add(h, mine);
  }
};

struct turn {
  __device__ void operator()(auto h, system s, known_dot rr, known_dot next_rr,
                             ec::condition more) const {
    const double left = next_rr.get(h), beta = ratio(left, rr.get(h));
    for (const auto t : ec::tiles<2>(h, ec::grid, s.side * s.side)) {
      t.store(s.p,
              ec::map([=](double r, double p) { return r + beta * p; }, t.load(s.r), t.load(s.p)));
    }
    if (h.is_first()) more.set(++*s.iterations < s.most_iterations && left > s.tolerance);
  }
};
// [end]

struct solver {
  ec::graph steps;
  ec::grid_value<double> rr[2], pq;

  void solve(cudaStream_t stream, const auto& h, const system& s) {
    // [cg-loop]
    steps.run(stream, [&](ec::graph::recorder& g) {
      const ec::condition more = g.condition(true);
      ec::launch(g, h, start{}, s, rr[0]);
      g.repeat_while(more, [&](ec::graph::recorder& body) {
        for (const int now : {0, 1}) {  // the two residuals change places
          ec::launch(body, h, multiply{}, s, pq);
          ec::launch(body, h, descend{}, s, rr[now].result(), pq.result(), rr[1 - now]);
          ec::launch(body, h, turn{}, s, rr[now].result(), rr[1 - now].result(), more);
        }
      });
    });
    // [end]
  }
};

}  // namespace cg
