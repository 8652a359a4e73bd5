#pragma once

// Comes after the grid values are imported or included.

// [sum]
template <int Width = 4, int Runs = 4>
struct sum_all {
  template <class T, class Sum>
  __device__ void operator()(auto h, const T* in, size_t n, echelon::grid_reducer<Sum> sum) const {
    Sum mine = 0;
    for (const auto t : echelon::tiles<Width, Runs>(h, echelon::grid, n))
      mine = t.fold(mine, t.load(in));
    sum.add(h, mine);
  }
};
// [end]

// [running-sum]
template <int Width = 4, int Runs = 4>
struct running_sum {
  template <class T>
  __device__ void operator()(auto h, const T* in, size_t n, T* out,
                             echelon::grid_reducer<T> sum) const {
    for (const auto t : echelon::tiles<Width, Runs>(h, echelon::grid, n))
      t.store(out, sum.scan(t, t.load(in)).through);
  }
};
// [end]

// [keep]
template <int Width = 4, int Runs = 4>
struct keep_below {
  template <class T>
  __device__ void operator()(auto h, const T* in, size_t n, T limit, T* out,
                             echelon::grid_reducer<int> kept) const {
    for (const auto t : echelon::tiles<Width, Runs>(h, echelon::grid, n)) {
      const auto x = t.load(in);
      kept.store_if(t, out, x, echelon::map([=](T v) { return v < limit; }, x));
    }
  }
};
// [end]
