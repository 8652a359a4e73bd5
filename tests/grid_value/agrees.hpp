#pragma once

// Holds the results of "grid_value/kernels.cuh" to the host's. It comes after "support/test.hpp".
// Each kernel is compiled in or specialised.

#include "collectives/exercise.cuh"
// The kernels need that.
#include "grid_value/kernels.cuh"

template <class Kind>
using grid_value_of = ec::grid_value<value_of<Kind>, decltype(Kind::op())>;

/// Values that may have no default constructor, on the device.
template <class T>
struct raw_array : device_array<unsigned char> {
  explicit raw_array(std::size_t count) : device_array<unsigned char>(count * sizeof(T) + 1) {}

  [[nodiscard]] std::vector<T> first(std::size_t count) const {
    const std::vector<unsigned char> all = to_host();
    const auto* const typed = reinterpret_cast<const T*>(all.data());
    return {typed, typed + count};
  }
};

template <class Kind>
value_of<Kind> total_of(unsigned threads, unsigned round) {
  std::optional<value_of<Kind>> total(Kind::make(scrambled(0, round)));
  for (unsigned rank = 1; rank < threads; ++rank)
    total.emplace(Kind::op()(*total, Kind::make(scrambled(rank, round))));
  return *total;
}

template <class Kind, class Adds = adds<Kind>, class Reads = reads<Kind>>
void check_add(grid_value_of<Kind>& value, const auto& h, const Adds& add = {},
               const Reads& read = {}) {
  using T = value_of<Kind>;
  CAPTURE(ec::to_string(h), sizeof(T));
  const raw_array<T> seen(154);
  const device_array<int> calls(1);
  for (unsigned round = 0; round < 2; ++round) {
    const T expected = total_of<Kind>(h.template count_as<unsigned>(), round);
    void* const for_then = round == 0 ? nullptr : seen.data();
    ec::launch(nullptr, h, add, round, for_then, calls.data(), value);
    CHECK((value.get(nullptr) == expected));
    if (round == 1) CHECK((seen.first(1)[0] == expected && calls.to_host()[0] == 1));
    for (const unsigned step : {1U, 7U}) {
      ec::launch(nullptr, ec::grid_dims(2) & ec::block_dims(77), read, step,
                 static_cast<void*>(seen.data()), value.result());
      CHECK((seen.first(154 / step) == std::vector<T>(154 / step, expected)));
    }
  }
}

template <class Kind, class Kernel = reduces<Kind>>
void check_reduce(grid_value_of<Kind>& value, const auto& h, const Kernel& kernel = {}) {
  using T = value_of<Kind>;
  CAPTURE(ec::to_string(h), sizeof(T));
  const auto threads = h.template count_as<unsigned>();
  const raw_array<T> seen(std::size_t{threads} * exercise_rounds);
  ec::launch(nullptr, ec::make_config(h, {.cooperative = true}), kernel,
             static_cast<void*>(seen.data()), value);
  const std::vector<T> got = seen.first(std::size_t{threads} * exercise_rounds);
  std::size_t wrong = 0;
  for (unsigned round = 0; round < exercise_rounds; ++round) {
    const T expected = total_of<Kind>(threads, round);
    for (std::size_t at = round; at < got.size(); at += exercise_rounds)
      wrong += got[at] == expected ? 0U : 1U;
  }
  CHECK(wrong == 0);
  CHECK((value.get(nullptr) == got.back()));
}

template <class Kind, int Width, int Runs, class Kernel = scans<Kind, Width, Runs>>
void check_scan(grid_value_of<Kind>& value, ec::grid_value<unsigned>& kept, const auto& h, int n,
                const Kernel& kernel = {}) {
  using T = value_of<Kind>;
  CAPTURE(ec::to_string(h), n, sizeof(T), Width, Runs);
  const auto size = static_cast<std::size_t>(n);
  std::vector<T> given;
  std::vector<T> up_to{Kind::make(77)};
  std::vector<int> flagged;
  for (unsigned at = 0; at < size; ++at) {
    given.push_back(Kind::make(scrambled(at, 1)));
    up_to.push_back(Kind::op()(up_to.back(), given.back()));
    if (flag_of(at, 0)) flagged.push_back(static_cast<int>(at));
  }
  const raw_array<T> in(size);
  const raw_array<T> before(size);
  const raw_array<T> through(size);
  const raw_array<int> indices(flagged.size());
  ec::check(cudaMemcpy(in.data(), given.data(), size * sizeof(T), cudaMemcpyDefault));
  ec::launch(nullptr, h, kernel, static_cast<const void*>(in.data()), n,
             static_cast<void*>(before.data()), static_cast<void*>(through.data()), value,
             reinterpret_cast<int*>(indices.data()), kept);
  CHECK((before.first(size) == std::vector<T>(up_to.begin(), up_to.end() - 1)));
  CHECK((through.first(size) == std::vector<T>(up_to.begin() + 1, up_to.end())));
  CHECK((Kind::op()(up_to[0], value.get(nullptr)) == up_to.back()));
  CHECK(kept.get(nullptr) == flagged.size());
  CHECK((indices.first(flagged.size()) == flagged));
  CHECK(indices.to_host().back() == 0);
}
