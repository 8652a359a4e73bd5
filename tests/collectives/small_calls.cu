// `scan` and `ballot` over a level, a thread as the level, and what small floats and `{}` give.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>

#define TEST_COLLECTIVES
#include "support/test.hpp"

namespace {

struct seen {
  int before, through, total;
  float least_before, most_before;
  unsigned votes = 0;
  int strided = 0;
  ec::indexed<long long, unsigned> most{};
  unsigned long long least = 0;

  bool operator==(const seen&) const = default;
};

__host__ __device__ int value_at(unsigned thread) { return static_cast<int>(thread * 37 % 23) - 5; }

template <class Level>
struct calls {
  __device__ void operator()(auto h, seen* out) const {
    const Level level{};
    const auto me = static_cast<unsigned>(h.rank());
    const int value = value_at(me);
    const auto sums = ec::scan(h, level, value, 100);
    seen& own = out[me];
    own = {sums.before, sums.through, sums.total,
           ec::exclusive_scan(h, level, float(value), {}, ec::minimum{}),
           ec::scan(h, level, float(value), {}, ec::maximum{}).before};
    if constexpr (decltype(h)::static_count(ec::thread, level) <= 32)
      own.votes = ec::ballot(h, level, value > 0);
    for (const int i : h.stride(-7, 90, ec::thread, level)) own.strided += i;
    own.strided = ec::reduce(h, level, own.strided);
    const auto most = ec::reduce(h, level, ec::indexed<int, unsigned>(value, me), ec::maximum{});
    own.most = {most.value, most.index};
    own.least = ec::reduce(h, level, static_cast<unsigned long long>(value + 5) << 31 | me % 3,
                           ec::minimum{});
    h.sync(level);
  }
};

template <class Level>
void check_calls(Level level, auto h) {
  const auto threads = static_cast<unsigned>(h.count());
  const device_array<seen> out(threads);
  ec::launch(nullptr, h, calls<Level>{}, out.data());
  const unsigned whole = h.count(ec::thread, level);
  const unsigned around =
      std::is_same_v<Level, ec::cluster_level> ? whole : h.count(ec::thread, ec::block);

  std::vector<seen> expected;
  for (unsigned start = 0, size = 0; start < threads; start += size) {
    size = std::min(whole, around - start % around);
    seen next{100, 100, 100, INFINITY, -INFINITY, 0, 41 * 97, {-99, 0}, ~0ULL};
    for (unsigned me = start; me < start + size; ++me) {
      const int value = value_at(me);
      next.total += value;
      if (whole <= 32 && value > 0) next.votes |= 1U << (me - start);
      if (value > next.most.value) next.most = {value, me};
      next.least = std::min(next.least, static_cast<unsigned long long>(value + 5) << 31 | me % 3);
    }
    for (unsigned me = start; me < start + size; ++me) {
      next.through += value_at(me);
      expected.push_back(next);
      next.before = next.through;
      next.least_before = std::min(next.least_before, float(value_at(me)));
      next.most_before = std::max(next.most_before, float(value_at(me)));
    }
  }
  CAPTURE(ec::to_string(h), whole);
  CHECK((out.to_host() == expected));
}

struct combines_halves {
  template <class T>
  __device__ void operator()(auto h, T* out) const {
    const unsigned me = h.rank(ec::thread, ec::block);
    const T small(1 + 1.F / 64);
    const T spoilt(me % 9 == 0 ? NAN : float(me % 101));
    const T results[] = {ec::reduce(h, ec::block, small), ec::inclusive_scan(h, ec::block, small),
                         ec::exclusive_scan(h, ec::block, small, small),
                         ec::reduce(h, ec::block, spoilt, ec::maximum{}),
                         ec::inclusive_scan(h, ec::block, spoilt, ec::minimum{})};
    if (me == 255) memcpy(static_cast<void*>(out), results, sizeof results);
  }
};

template <class T>
void check_halves() {
  const device_array<T> out(5);
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<256>(), combines_halves{}, out.data());
  const std::vector<T> got = out.to_host();
  CHECK(std::vector<float>(got.begin(), got.end()) == std::vector<float>{260, 260, 260, 100, 0});
}

}  // namespace

TEST_CASE("scans, ballots, extremes and strides from a start are right in each level", "[gpu]") {
  need_gpu(9);
  const auto ragged = ec::grid_dims(2) & ec::block_dims(205);
  check_calls(ec::thread, ragged);
  check_calls(ec::lanes<8>, ragged);
  check_calls(ec::warp, ragged);
  check_calls(ec::warps<3>, ragged);
  check_calls(ec::block, ragged);
  check_calls(ec::cluster, ec::grid_dims(2) & ec::cluster_dims<3>() & ec::block_dims<64>());
}

TEST_CASE("halves are summed as floats, and their extremes pass over a NaN", "[gpu]") {
  need_gpu();
  check_halves<__half>();
  check_halves<__nv_bfloat16>();
}
