#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>
#include <iostream>

namespace ec = echelon;

/// Each `Team` of threads divides one row of a table by that row's sum.
template <class Team>
struct share_rows {
  template <class H>
  __device__ void operator()(H h, float* table, unsigned rows, unsigned columns) const {
    const Team team{};
    const auto row = h.rank(team, ec::grid);
    if (row >= rows) return;

    const auto t = ec::tile<4, 2>(h, team, columns);
    const auto x = t.load(table + row * columns);
    const float sum = ec::reduce(t, x);
    t.store(table + row * columns, ec::map([=](float v) { return v / sum; }, x));
  }
};

int main() try {
  const unsigned rows = 3;
  const unsigned size = rows * 500;
  float* table = nullptr;
  ec::check(cudaMallocManaged(&table, size * sizeof *table));

  const auto share_by = [&](auto team, unsigned columns) {
    for (unsigned i = 0; i < size; ++i) table[i] = 7;
    const auto h = ec::block_dims<64>() & ec::cover(rows).per(team);
    ec::launch(nullptr, h, share_rows<decltype(team)>{}, table, rows, columns);
    ec::check(cudaDeviceSynchronize());
    std::cout << h << ": " << table[0] << " ... " << table[rows * columns - 1] << '\n';
  };
  share_by(ec::lanes<8>, 10);
  share_by(ec::warp, 125);
  share_by(ec::block, 500);
} catch (const ec::error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
