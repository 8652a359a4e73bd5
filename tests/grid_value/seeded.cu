// Reduces, scans and selections over the grid against the host. Each value serves many shapes.
#include <optional>
#include <random>

#define TEST_COLLECTIVES
#include "support/test.hpp"
// The kernels need the import.
#include "grid_value/agrees.hpp"

namespace {

using kinds::composition;
using ints = kinds::numbers<int, ec::plus, -500>;
using greatest = kinds::numbers<float, ec::maximum, -2000>;
using doubles = kinds::numbers<double, ec::plus>;

struct seeded {
  std::mt19937 random{28};

  seeded() { need_gpu(); }

  /// Small numbers are as likely as large ones.
  int up_to(int most) {
    const auto bits = random() % 32;
    return 1 + static_cast<int>((random() >> bits) % static_cast<unsigned>(most));
  }

  auto any_shape(int blocks) { return ec::grid_dims(up_to(blocks)) & ec::block_dims(up_to(1024)); }
};

}  // namespace

TEST_CASE_METHOD(seeded, "add combines the threads' values in order, in any grid", "[gpu]") {
  const auto with = [&]<class Kind>(Kind) {
    grid_value_of<Kind> value;
    for (int round = 0; round < 12; ++round) check_add<Kind>(value, any_shape(1200));
    for (const int blocks : {1, 32, 256, 257, 512, 513})
      check_add<Kind>(value, ec::grid_dims(blocks) & ec::block_dims<128>());
    check_add<Kind>(value, ec::grid_dims(1500, 1400) & ec::block_dims(2));
  };
  with(ints{});
  with(greatest{});
  with(doubles{});
  with(composition{});
  with(kinds::splicing<3>{});
}

TEST_CASE_METHOD(seeded, "reduce gives every thread the total, call after call", "[gpu]") {
  const auto with = [&]<class Kind>(Kind) {
    grid_value_of<Kind> value;
    for (int round = 0; round < 10; ++round) check_reduce<Kind>(value, any_shape(16));
    check_reduce<Kind>(value, ec::grid_dims(8, 9) & ec::block_dims<16, 2>());
  };
  with(doubles{});
  with(composition{});
}

TEST_CASE_METHOD(seeded, "a scan and a selection finish for any grid and any turns", "[gpu]") {
  ec::grid_value<unsigned> kept;
  const auto with = [&]<class Kind, int Width, int Runs>(scans<Kind, Width, Runs>) {
    grid_value_of<Kind> value;
    for (int round = 0; round < 12; ++round) {
      const auto h = ec::grid_dims(up_to(3000)) & ec::block_dims(up_to(256));
      check_scan<Kind, Width, Runs>(value, kept, h, up_to(300'000));
    }
    // The slots are used several times, by a grid that is not resident and by one that is.
    const int n = 40'000 * 32 * Width * Runs + 5;
    for (const int blocks : {10'000, 40'001, 50'000, 100})
      check_scan<Kind, Width, Runs>(value, kept, ec::grid_dims(blocks) & ec::block_dims<32>(), n);
    check_scan<Kind, Width, Runs>(value, kept, ec::grid_dims(70, 30) & ec::block_dims<16, 16>(), n);
  };
  with(scans<ints, 4, 1>{});
  with(scans<greatest, 2, 2>{});
  with(scans<composition, 1, 2>{});
}

TEST_CASE_METHOD(seeded, "a grid value takes a grid of clusters", "[gpu]") {
  need_gpu(9);
  grid_value_of<composition> value;
  ec::grid_value<unsigned> kept;
  const auto in_clusters = ec::cluster_dims<3>() & ec::block_dims<72>();
  for (const int clusters : {1, 20, 3000}) {
    check_add<composition>(value, ec::grid_dims(clusters) & in_clusters);
    check_scan<composition, 1, 2>(value, kept, ec::grid_dims(clusters) & in_clusters, 3'000'000);
  }
  check_scan<composition, 1, 2>(value, kept, in_clusters & ec::cover(3'000'000).resident(),
                                3'000'000);
  check_reduce<composition>(value, ec::grid_dims(8) & in_clusters);
}

TEST_CASE_METHOD(seeded, "each call is right in grids that are small enough for a sanitizer",
                 "[gpu]") {
  ec::grid_value<unsigned> kept;
  const auto with = [&]<class Kind, int Width, int Runs>(scans<Kind, Width, Runs>) {
    grid_value_of<Kind> value;
    for (const int threads : {5, 77, 256}) {
      const auto h = ec::grid_dims(threads == 77 ? 300 : 40) & ec::block_dims(threads);
      check_add<Kind>(value, h);
      check_reduce<Kind>(value, ec::grid_dims(7) & ec::block_dims(threads));
      for (const int n : {1, 1001, 100'003}) check_scan<Kind, Width, Runs>(value, kept, h, n);
    }
    check_scan<Kind, Width, Runs>(value, kept, ec::grid_dims(9) & ec::block_dims<96>(), 100'003);
  };
  with(scans<doubles, 2, 9>{});
  with(scans<greatest, 4, 4>{});
  with(scans<composition, 1, 2>{});
  with(scans<ints, 40, 1>{});
}
