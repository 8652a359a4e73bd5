#pragma once

// Holds the kernels of kernels.cuh to the host, over seeded lengths and addresses. It comes after
// "support/test.hpp", which comes after <cstring> and <random>.

#include "collectives/exercise.cuh"
#include "tiles/kernels.cuh"

/// Elements that start `skew` of their alignments into an allocation, and end where it does. The
/// bytes before them are never written, so initcheck sees a read of them as memcheck sees one past
/// the end.
template <class T>
class skewed_array {
 public:
  skewed_array(const std::vector<T>& values, std::size_t skew) : bytes_(values.size() * sizeof(T)) {
    ec::check(cudaMalloc(&memory_, skew * alignof(T) + bytes_));
    start_ = static_cast<unsigned char*>(memory_) + skew * alignof(T);
    ec::check(cudaMemcpy(start_, values.data(), bytes_, cudaMemcpyDefault));
  }
  skewed_array(const skewed_array&) = delete;
  skewed_array& operator=(const skewed_array&) = delete;
  ~skewed_array() { cudaFree(memory_); }

  [[nodiscard]] T* data() const { return static_cast<T*>(start_); }

  /// Compares by `==`, or else by the bytes.
  [[nodiscard]] bool holds(const std::vector<T>& expected) const {
    std::vector<T> got(expected);
    ec::check(cudaMemcpy(static_cast<void*>(got.data()), start_, bytes_, cudaMemcpyDefault));
    if constexpr (requires { got[0] == got[0]; })
      return got == expected;
    else
      return bytes_ == 0 || std::memcmp(got.data(), expected.data(), bytes_) == 0;
  }

 private:
  void* memory_ = nullptr;
  void* start_ = nullptr;
  std::size_t bytes_;
};

/// Calls `check(n, random)` for lengths around a run, a warp's stretch, a tile and a few tiles.
void for_lengths(std::size_t width, std::size_t runs, std::size_t threads, auto check) {
  std::mt19937 random(static_cast<unsigned>(width * 1000 + runs * 100 + threads));
  const std::size_t tile = width * runs * threads;
  for (const std::size_t around : {std::size_t{1}, width, 32 * width * runs, tile, 2 * tile}) {
    for (const std::size_t n : {around - 1, around, around + 1}) check(n, random);
  }
  for (int round = 0; round < 12; ++round)
    check(random() % (3 * tile) / (round % 3 == 0 ? width : 1) * (round % 3 == 0 ? width : 1),
          random);
}

/// Aligned in one case of three.
inline std::size_t any_skew(std::mt19937& random) { return random() % 3 == 0 ? 0 : random() % 16; }

/// `kernel` is `moves`, compiled in or specialised. `make` gives an element from some bits.
template <class To, int Width, int Runs, class N = int, class Level, class H, class Make,
          class Kernel = moves<Level, Width, Runs>>
void check_moves(Level level, const H& h, Make make, const Kernel& kernel = {}) {
  using From = decltype(make(0));
  for_lengths(Width, Runs, h.count(ec::thread, level), [&](std::size_t n, std::mt19937& random) {
    constexpr std::size_t margin = 32;
    const auto untouched = static_cast<To>(make(12345));
    std::vector<From> values;
    std::vector<To> expected(margin, untouched);
    std::vector<N> places;
    for (std::size_t i = 0; i < n * h.count(level); ++i) {
      values.push_back(make(static_cast<unsigned>(random())));
      expected.push_back(static_cast<To>(values.back()));
      places.push_back(static_cast<N>(i % n));
    }
    for (std::size_t i = 0; i < margin; ++i) expected.push_back(untouched);

    const skewed_array<From> in(values, any_skew(random));
    const skewed_array<To> out(std::vector<To>(expected.size(), untouched), any_skew(random));
    const device_array<N> indices(std::vector<N>(places.size(), 99));
    const device_array<int> faults(1);
    ec::launch(nullptr, h, kernel, static_cast<const From*>(in.data()), out.data() + margin,
               indices.data(), static_cast<N>(n), faults.data());
    CAPTURE(ec::to_string(h), h.count(ec::thread, level), Width, Runs, sizeof(From), sizeof(To), n,
            static_cast<void*>(in.data()), static_cast<void*>(out.data()));
    REQUIRE(faults.to_host()[0] == 0);
    REQUIRE(out.holds(expected));
    REQUIRE((indices.to_host() == places));
  });
}

/// `kernel` is `combines`, compiled in or specialised. The grid is a line.
template <class Kind, int Width, int Runs, class Level, class H,
          class Kernel = combines<Level, Width, Runs, Kind>>
void check_combines(Level level, const H& h, const Kernel& kernel = {}) {
  using T = decltype(Kind::make(0));
  const unsigned whole = h.count(ec::thread, level);
  const unsigned around =
      std::is_same_v<Level, ec::cluster_level> ? whole : h.count(ec::thread, ec::block);
  for_lengths(Width, Runs, whole, [&](std::size_t n, std::mt19937& random) {
    std::vector<T> values, before, through, totals;
    for (unsigned start = 0, size = 0; start < h.count(); start += size) {
      size = std::min(whole, around - start % around);
      std::vector<T> so_far{Kind::make(77)};
      for (std::size_t i = 0; i < n; ++i) {
        values.push_back(Kind::make(static_cast<unsigned>(random())));
        before.push_back(so_far.back());
        so_far.push_back(Kind::op()(so_far.back(), values.back()));
        through.push_back(so_far.back());
      }
      for (unsigned twice = 0; twice < 2 * size; ++twice) totals.push_back(so_far.back());
    }

    const skewed_array<T> in(values, any_skew(random));
    const skewed_array<T> befores(values, any_skew(random));
    const skewed_array<T> throughs(values, any_skew(random));
    const skewed_array<T> ends(std::vector<T>(totals.size(), Kind::make(1)), 0);
    ec::launch(nullptr, h, kernel, static_cast<const void*>(in.data()),
               static_cast<void*>(befores.data()), static_cast<void*>(throughs.data()),
               static_cast<void*>(ends.data()), static_cast<int>(n));
    CAPTURE(ec::to_string(h), whole, Width, Runs, sizeof(T), n);
    REQUIRE(befores.holds(before));
    REQUIRE(throughs.holds(through));
    REQUIRE(ends.holds(totals));
  });
}

/// A number that any type holds, or its nearest.
template <class T>
T number_from(unsigned bits) {
  if constexpr (std::is_integral_v<T>)
    return static_cast<T>(bits * 0x100000001ULL);
  else
    return static_cast<T>(static_cast<float>(bits % 100'000) / 256 - 200);
}
