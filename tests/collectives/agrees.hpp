#pragma once

// Holds the results of `exercise` to the host's. It comes after "support/test.hpp".

#include "collectives/exercise.cuh"

/// The calls that were wrong in the group of `size` threads from `start` on, by their names.
template <class Kind>
std::string wrong_calls(const unsigned char* results, const unsigned* votes, unsigned start,
                        unsigned size, unsigned round) {
  using T = decltype(Kind::make(0));
  const auto value = [&](unsigned rank) { return Kind::make(scrambled(start + rank, round)); };
  std::vector<T> up_to{value(0)};
  bool any = flag_of(start, round);
  for (unsigned rank = 1; rank < size; ++rank) {
    up_to.push_back(Kind::op()(up_to.back(), value(rank)));
    any = any || flag_of(start + rank, round);
  }

  const T first = Kind::make(round + 77);
  const char* names[] = {"reduce", "inclusive_scan", "exclusive_scan", "broadcast"};
  for (unsigned rank = 0; rank < size; ++rank) {
    const T expected[] = {up_to.back(), up_to[rank],
                          rank == 0 ? first : Kind::op()(first, up_to[rank - 1]),
                          value((size - 1) * round / (exercise_rounds - 1))};
    const std::size_t thread = start + rank;
    const std::string where = " in thread " + std::to_string(thread);
    for (unsigned call = 0; call < exercise_calls; ++call) {
      const auto* got = reinterpret_cast<const T*>(results);
      if (!(got[(thread * exercise_calls + call) * exercise_rounds + round] == expected[call]))
        return names[call] + where;
    }
    if (votes[thread * exercise_rounds + round] != (any ? 1 : 2)) return "a vote" + where;
  }
  return "";
}

/// `kernel` is `exercise<Level, Kind>`, compiled in or specialised.
template <class Kind, class Level, class H, class Kernel = exercise<Level, Kind>>
void check_collectives(Level level, const H& h, const Kernel& kernel = {}) {
  const auto threads = h.template count_as<unsigned>();
  const std::size_t each = std::size_t{threads} * exercise_rounds;
  const device_array<unsigned char> results(each * exercise_calls * sizeof Kind::make(0));
  const device_array<unsigned> votes(each);
  ec::launch(nullptr, h, kernel, results.data(), votes.data());
  const auto got = results.to_host();
  const auto voted = votes.to_host();

  const unsigned whole = h.count(ec::thread, level);
  const unsigned around =
      std::is_same_v<Level, ec::cluster_level> ? whole : h.count(ec::thread, ec::block);
  std::string wrong;
  for (unsigned start = 0, size = 0; start < threads && wrong.empty(); start += size) {
    size = std::min(whole, around - start % around);
    for (unsigned round = 0; round < exercise_rounds; ++round)
      wrong += wrong_calls<Kind>(got.data(), voted.data(), start, size, round);
  }
  CAPTURE(ec::to_string(h), whole, sizeof Kind::make(0), wrong);
  CHECK(wrong.empty());
}
