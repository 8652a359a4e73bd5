#pragma once

// The kernels of the seeded tests. NVRTC compiles this file too. It comes after the grid values and
// "collectives/exercise.cuh".

template <class Kind>
using value_of = decltype(Kind::make(0));
template <class Kind>
using reducer_of = echelon::grid_reducer<value_of<Kind>, decltype(Kind::op())>;
template <class Kind>
using result_of = echelon::grid_result<value_of<Kind>, decltype(Kind::op())>;

template <class Kind>
__device__ void put_at(void* all, unsigned long long at, const value_of<Kind>& value) {
  new (static_cast<value_of<Kind>*>(all) + at) value_of<Kind>(value);
}

/// With `seen`, it has a `then`, which counts its `calls`.
template <class Kind>
struct adds {
  __device__ void operator()(auto h, unsigned round, void* seen, int* calls,
                             reducer_of<Kind> total) const {
    const auto own = Kind::make(scrambled(h.template rank_as<unsigned>(), round));
    if (seen == nullptr) return total.add(h, own);
    total.add(h, own, [&](const value_of<Kind>& all) {
      put_at<Kind>(seen, 0, all);
      atomicAdd(calls, 1);
    });
  }
};

/// Every `step`-th thread reads.
template <class Kind>
struct reads {
  __device__ void operator()(auto h, unsigned step, void* seen, result_of<Kind> total) const {
    if (h.rank() % step == 0) put_at<Kind>(seen, h.rank() / step, total.get(h));
  }
};

template <class Kind>
struct reduces {
  __device__ void operator()(auto h, void* seen, reducer_of<Kind> total) const {
    const auto rank = h.template rank_as<unsigned>();
    for (unsigned round = 0; round < exercise_rounds; ++round) {
      if (scrambled(rank / 32, round) % 8 == 0) __nanosleep(3000);
      put_at<Kind>(seen, rank * exercise_rounds + round,
                   total.reduce(h, Kind::make(scrambled(rank, round))));
    }
  }
};

/// It also keeps the indices that have a flag, in the same loop.
template <class Kind, int Width, int Runs>
struct scans {
  __device__ void operator()(auto h, const void* in, int n, void* before, void* through,
                             reducer_of<Kind> total, int* flagged,
                             echelon::grid_reducer<unsigned> kept) const {
    using T = value_of<Kind>;
    for (const auto t : echelon::tiles<Width, Runs>(h, echelon::grid, n)) {
      const auto all = total.scan(t, t.load(static_cast<const T*>(in)), Kind::make(77));
      t.store(static_cast<T*>(before), all.before);
      t.store(static_cast<T*>(through), all.through);
      const auto flags = echelon::map([](int at) { return flag_of(unsigned(at), 0); }, t.indices());
      kept.store_if(t, flagged, t.indices(), flags);
    }
  }
};
