#pragma once

// A kernel that makes every collective call, and the kinds of value that it is tried with. NVRTC
// compiles this file too. It comes after the collectives are imported or included.

#define EITHER_SIDE __host__ __device__

namespace kinds {

/// x -> scale * x + shift. Composing these does not commute. It cannot be assigned or made empty.
struct affine {
  const unsigned long long scale;
  const unsigned shift;

  EITHER_SIDE constexpr affine(unsigned long long times, unsigned plus)
      : scale(times), shift(plus) {}
  EITHER_SIDE bool operator==(const affine& other) const {
    return scale == other.scale && shift == other.shift;
  }
};

struct composition {
  EITHER_SIDE static affine make(unsigned bits) { return {bits | 1, bits >> 7}; }
  EITHER_SIDE static auto op() { return composition{}; }
  EITHER_SIDE affine operator()(const affine& f, const affine& g) const {
    return {g.scale * f.scale, static_cast<unsigned>(g.scale) * f.shift + g.shift};
  }
};

/// Matrices of two by two, in a struct so plain that CUB gets it as it is.
struct product {
  struct alignas(16) matrix {
    unsigned a, b, c, d;

    EITHER_SIDE bool operator==(const matrix& other) const {
      return a == other.a && b == other.b && c == other.c && d == other.d;
    }
  };

  /// An odd determinant keeps a long product from becoming 0.
  EITHER_SIDE static matrix make(unsigned bits) { return {bits | 1, bits >> 3, bits << 1, 7}; }
  EITHER_SIDE static auto op() { return product{}; }
  EITHER_SIDE matrix operator()(matrix x, matrix y) const {
    return {x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c,
            x.c * y.b + x.d * y.d};
  }
};

/// `Size` bytes with no alignment: the first of the left value, the last of the right, and sums.
template <int Size>
struct splicing {
  struct bytes {
    unsigned char at[unsigned{Size}];

    EITHER_SIDE bool operator==(const bytes& other) const {
      int same = 0;
      while (same < Size && at[same] == other.at[same]) ++same;
      return same == Size;
    }
  };

  EITHER_SIDE static bytes make(unsigned bits) {
    bytes made{};
    for (int i = 0; i < Size; ++i) made.at[i] = static_cast<unsigned char>(bits >> i % 24);
    return made;
  }
  EITHER_SIDE static auto op() { return splicing{}; }
  EITHER_SIDE bytes operator()(bytes left, const bytes& right) const {
    for (int i = 1; i < Size - 1; ++i) left.at[i] += right.at[i];
    left.at[Size - 1] = right.at[Size - 1];
    return left;
  }
};

/// Whole numbers, whose sums are exact in any order.
template <class T, class Op, int Least = -300>
struct numbers {
  EITHER_SIDE static T make(unsigned bits) {
    return static_cast<T>(static_cast<int>(bits % 1000) + Least);
  }
  EITHER_SIDE static Op op() { return {}; }
};

}  // namespace kinds

constexpr unsigned exercise_rounds = 3;
constexpr unsigned exercise_calls = 4;

EITHER_SIDE inline unsigned scrambled(unsigned thread, unsigned round) {
  const unsigned bits = (thread * exercise_rounds + round + 1) * 2654435761U;
  return (bits ^ bits >> 15) * 2246822519U >> 3;
}

/// Rare in some rounds and common in others, so that groups of any size have both results.
EITHER_SIDE inline bool flag_of(unsigned thread, unsigned round) {
  return scrambled(thread, round) % (round == 0 ? 5 : round == 1 ? 90 : 1500) == 0;
}

/// Each call comes back to back with itself, while the warps arrive at different times.
template <class Level, class Kind>
struct exercise {
  using T = decltype(Kind::make(0));

  template <class Collective>
  __device__ static void repeat(T* results, unsigned me, unsigned call, Collective collective) {
#pragma unroll 1
    for (unsigned round = 0; round < exercise_rounds; ++round) {
      const T value = Kind::make(scrambled(me, round));
      if (scrambled(me / 32, round + call) % 4 == 0) __nanosleep(300);
      new (&results[(me * exercise_calls + call) * exercise_rounds + round])
          T(collective(value, round));
    }
  }

  template <class H>
  __device__ void operator()(H h, void* results, unsigned* votes) const {
    T* const out = static_cast<T*>(results);
    // In a grid, the threads of a cluster of several dimensions are not consecutive.
    const unsigned me = h.template rank_as<unsigned>(echelon::cluster) *
                            h.count(echelon::thread, echelon::cluster) +
                        h.rank(echelon::thread, echelon::cluster);
    const Level level{};
    const unsigned size = echelon::reduce(h, level, 1U);
    repeat(out, me, 0, [&](T x, unsigned) { return echelon::reduce(h, level, x, Kind::op()); });
    repeat(out, me, 1,
           [&](T x, unsigned) { return echelon::inclusive_scan(h, level, x, Kind::op()); });
    repeat(out, me, 2, [&](T x, unsigned round) {
      return echelon::exclusive_scan(h, level, x, Kind::make(round + 77), Kind::op());
    });
    repeat(out, me, 3, [&](T x, unsigned round) {
      return echelon::broadcast(h, level, x, (size - 1) * round / (exercise_rounds - 1));
    });
#pragma unroll 1
    for (unsigned round = 0; round < exercise_rounds; ++round) {
      const bool flag = flag_of(me, round);
      const bool any = echelon::any(h, level, flag);
      votes[me * exercise_rounds + round] =
          (any ? 1U : 0) + (echelon::all(h, level, !flag) ? 2U : 0);
    }
  }
};

#undef EITHER_SIDE
