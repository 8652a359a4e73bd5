// The records of tunings.
#include "jit/store/tunings.hpp"

#include <catch2/catch_test_macros.hpp>
#include <thread>

namespace detail = echelon::detail;

TEST_CASE("problems and standings that are stored at the same time are all kept") {
  const detail::scratch_folder folder;
  const auto store = [&] {
    return detail::tuning_store({.directory = folder.path}, "GPU", 4, "k");
  };
  std::vector<std::jthread> threads;
  for (const unsigned first : {0U, 100U, 200U}) {
    threads.emplace_back([&store, first] {
      for (unsigned size = first; size < first + 20; ++size) {
        store().add_standings({size}, {{7, 0.1}});
        store().add_standings({}, {{size, 0.1}});
      }
    });
  }
  threads.clear();
  CHECK(store().problems().size() == 60);
  CHECK(store().standings({}).size() == 60);
}

TEST_CASE("times and standings are read back exactly") {
  const detail::scratch_folder folder;
  const detail::tuning_store store({.directory = folder.path}, "GPU", 4, "k");
  const std::vector times{0.1 + 0.2, 1e-7, 0.0};
  store.keep_times({0.5}, "work", {times, true});
  CHECK(store.times({0.5}, "work").milliseconds == times);
  CHECK(store.times({0.5}, "work").waits);
  CHECK(store.times({0.25}, "work").milliseconds.empty());

  const std::vector<detail::standing> all{{UINT64_MAX, 1.0 / 3, "work"}, {5, std::nullopt}};
  store.add_standings({-0.0}, all);
  CHECK(store.standings({0}) == all);
}
