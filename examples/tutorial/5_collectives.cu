#include <echelon/collectives.hpp>
#include <echelon/echelon.hpp>
#include <iostream>

namespace ec = echelon;

/// Each `Team` of threads sums one row of a table whose entries are `row + column`.
template <class Team>
struct sum_rows {
  template <class H>
  __device__ void operator()(H h, int* sums, int rows, int columns) const {
    const Team team{};
    const auto row = static_cast<int>(h.rank(team, ec::grid));
    if (row >= rows) return;

    int sum = 0;
    for (const int column : h.stride(columns, ec::thread, team)) sum += row + column;
    sum = ec::reduce(h, team, sum);
    if (h.is_first(ec::thread, team)) sums[row] = sum;
  }
};

int main() try {
  const int rows = 3;
  int* sums = nullptr;
  ec::check(cudaMallocManaged(&sums, rows * sizeof *sums));

  const auto sum_by = [&](auto team, int columns) {
    const auto h = ec::block_dims<64>() & ec::cover(rows).per(team);
    ec::launch(nullptr, h, sum_rows<decltype(team)>{}, sums, rows, columns);
    ec::check(cudaDeviceSynchronize());
    std::cout << h << ": " << sums[0] << ' ' << sums[1] << ' ' << sums[2] << '\n';
  };
  sum_by(ec::lanes<8>, 10);
  sum_by(ec::warp, 100);
  sum_by(ec::block, 1000);
} catch (const ec::error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
