#pragma once

// The kernels of the seeded tests. Each `Level` of the grid takes a row of `n` elements, so rows of
// most lengths start at many alignments. NVRTC compiles this file too. It comes after the
// collectives are imported or included.

/// Copies its row with a conversion, and writes each element's index. It counts its `faults`.
template <class Level, int Width, int Runs>
struct moves {
  template <class From, class To, class N>
  __device__ void operator()(auto h, const From* in, To* out, N* indices, N n, int* faults) const {
    const auto row = static_cast<long long>(h.rank(Level{})) * static_cast<long long>(n);
    for (const auto t : echelon::tiles<Width, Runs>(h, Level{}, n)) {
      const auto got = t.load(in + row);
      t.store(out + row, got);
#pragma unroll
      for (int j = 0; j < t.size(); ++j) {
        if (t.valid(j)) indices[row + static_cast<long long>(t.index(j))] = t.indices()[j];
        const auto* bytes = reinterpret_cast<const unsigned char*>(&got[j]);
        const bool is_zero = (bytes[0] | bytes[sizeof(From) / 2]) == 0;  // the last may be padding
        if (t.valid(j) != (t.index(j) < n) || (!t.valid(j) && !is_zero)) atomicAdd(faults, 1);
      }
    }
  }
};

/// Scans its row. Every thread also writes the scan's total, and the same from a reduce of each
/// tile.
template <class Level, int Width, int Runs, class Kind>
struct combines {
  using T = decltype(Kind::make(0));

  __device__ void operator()(auto h, const void* in, void* before, void* through, void* totals,
                             int n) const {
    const auto row = static_cast<long long>(h.rank(Level{})) * n;
    T* const own = static_cast<T*>(totals) + 2 * h.rank();
    const T* scanned = new (own) T(Kind::make(77));
    const T* reduced = new (own + 1) T(Kind::make(77));
    for (const auto t : echelon::tiles<Width, Runs>(h, Level{}, n)) {
      const auto x = t.load(static_cast<const T*>(in) + row);
      const auto all = echelon::scan(t, x, *scanned, Kind::op());
      t.store(static_cast<T*>(before) + row, all.before);
      t.store(static_cast<T*>(through) + row, all.through);
      scanned = new (own) T(all.total);
      const T sum = Kind::op()(*reduced, echelon::reduce(t, x, Kind::op()));
      reduced = new (own + 1) T(sum);
    }
  }
};
