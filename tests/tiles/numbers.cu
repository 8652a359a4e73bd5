// What ready-made operations make of small floats, NaNs, ties and empty ranges.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cmath>
#include <numeric>
#include <random>

#define TEST_COLLECTIVES
#include "support/test.hpp"

namespace {

using bf16 = __nv_bfloat16;

template <class T>
struct summary {
  T sum, least, most, scanned_sum;
  ec::indexed<T> first_least, first_most;
  ec::indexed<float> folded_most;
};

struct summarizes {
  template <class T>
  __device__ void operator()(auto h, const T* in, int n, summary<T>* out) const {
    const auto t = ec::tile<8, 2>(h, ec::cluster, n);
    const auto x = t.load(in);
    const auto placed = t.indexed(x);
    const ec::indexed<float> start(-INFINITY, LLONG_MAX);
    out[h.rank()] = {
        ec::reduce(t, x),
        ec::reduce(t, x, ec::minimum{}),
        ec::reduce(t, x, ec::maximum{}),
        ec::scan(t, x).total,
        ec::reduce(t, placed, ec::minimum{}),
        ec::reduce(t, placed, ec::maximum{}),
        ec::reduce(h, ec::cluster, t.fold(start, placed, ec::maximum{}), ec::maximum{})};
  }
};

template <class T>
summary<T> summary_of(auto h, const std::vector<float>& numbers) {
  std::vector<T> values{T(99.F)};
  for (const float number : numbers) values.push_back(T(number));
  const device_array<T> in(values);
  const device_array<summary<T>> out(h.count());
  ec::launch(nullptr, h, summarizes{}, static_cast<const T*>(in.data() + 1),
             static_cast<int>(numbers.size()), out.data());
  return out.to_host().back();
}

template <class T>
void check_summaries(auto h) {
  std::mt19937 random(5);
  for (const std::size_t n : {1U, 7U, 8U, 513U, 1000U, 1599U, 1600U}) {
    std::vector<float> x(n);
    const float sign = n % 2 == 0 ? 1 : -1;
    for (float& number : x) number = sign * static_cast<float>(1 + random() % 15) / 64;
    const auto sum = static_cast<float>(T(std::accumulate(x.begin(), x.end(), 0.F)));
    CAPTURE(n, sizeof(T));
    const summary<T> plain = summary_of<T>(h, x);
    CHECK(float(plain.sum) == sum);
    CHECK(float(plain.scanned_sum) == sum);

    // The first is then the result only if a NaN is passed over.
    x.insert(x.begin(), x.back());
    x.pop_back();
    const auto least = std::ranges::min_element(x);
    const auto most = std::ranges::max_element(x);
    for (auto at = x.begin(); at != x.end(); ++at) {
      if (at != least && at != most && random() % 3 == 0) *at = NAN;
    }
    const summary<T> got = summary_of<T>(h, x);
    CHECK(float(got.least) == *least);
    CHECK(float(got.most) == *most);
    CHECK(float(got.first_least.value) == *least);
    CHECK(got.first_least.index == least - x.begin());
    CHECK(got.first_most.index == most - x.begin());
    CHECK(got.folded_most.index == most - x.begin());
  }

  const summary<T> nans = summary_of<T>(h, std::vector<float>(20, NAN));
  CHECK(std::isnan(float(nans.most)));
  CHECK(std::isnan(float(nans.first_least.value)));
  CHECK(nans.first_most.index == 0);

  const summary<T> empty = summary_of<T>(h, {});
  CHECK(float(empty.sum) == 0);
  CHECK(float(empty.least) == float(T(INFINITY)));
  CHECK(float(empty.most) == float(T(-INFINITY)));
  CHECK(empty.first_most.index == INT_MAX);
}

struct maps_pairs {
  template <class T>
  __device__ void operator()(auto h, const T* a, const T* b, float* out, long n) const {
    const auto t = ec::tile<4>(h, ec::block, n);
    t.store(out, ec::map(ec::plus{}, t.load(a), t.load(b)));
    t.store(out + n, ec::map(ec::minimum{}, t.load(a), t.load(b)));
    t.store(out + 2 * n, ec::map(ec::maximum{}, t.load(a), t.load(b)));
    t.store(out + 3 * n, ec::map([](float x, float y) { return x - y; }, t.load(a), t.load(b)));
  }
};

template <class T>
void check_pairs() {
  const std::vector<float> left{1, -2, 0.5F, 96, 3, 0.25F}, right{4, -1, -6, 0.125F, 3, 7};
  const device_array<T> a(std::vector<T>(left.begin(), left.end()));
  const device_array<T> b(std::vector<T>(right.begin(), right.end()));
  const device_array<float> out(24);
  ec::launch(nullptr, ec::grid_dims(1) & ec::block_dims<32>(), maps_pairs{},
             static_cast<const T*>(a.data()), static_cast<const T*>(b.data()), out.data(), 6);
  std::vector<float> expected(24);
  for (std::size_t i = 0; i < 6; ++i) {
    expected[i] = float(T(left[i] + right[i]));
    expected[6 + i] = std::min(left[i], right[i]);
    expected[12 + i] = std::max(left[i], right[i]);
    expected[18 + i] = left[i] - right[i];
  }
  CHECK(out.to_host() == expected);
}

}  // namespace

TEST_CASE(
    "a tile's sum is rounded once, and its extremes pass over NaNs and take the first of a tie",
    "[gpu]") {
  need_gpu();
  const auto one = ec::grid_dims(1);
  check_summaries<float>(one & ec::block_dims<100>());
  check_summaries<__half>(one & ec::block_dims(129));
  check_summaries<bf16>(one & ec::block_dims<544>());
  check_summaries<__nv_fp8_e4m3>(one & ec::block_dims<128>());
  if (common::gpu_generation() >= 9)
    check_summaries<bf16>(one & ec::cluster_dims<3>() & ec::block_dims<64>());
}

TEST_CASE("a map of small floats gives what each pair would by itself", "[gpu]") {
  need_gpu();
  check_pairs<__half>();
  check_pairs<bf16>();
  check_pairs<__nv_fp8_e5m2>();
}
