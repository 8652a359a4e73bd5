#include <echelon/echelon.hpp>
#include <iostream>

namespace ec = echelon;

/// Each block writes its threads' ranks in reverse order.
__device__ void mirror(auto h, unsigned* tile, unsigned* out) {
  const unsigned me = h.rank(ec::thread, ec::block);
  tile[me] = static_cast<unsigned>(h.rank());
  h.sync(ec::block);
  out[h.rank()] = tile[h.count(ec::thread, ec::block) - 1 - me];
}

struct with_storage {
  template <class H>
  struct shared_storage {
    static constexpr auto threads = H::static_count(ec::thread, ec::block);
    static_assert(threads != ec::dynamic, "with_storage needs a static block");
    unsigned tile[threads];
  };

  template <class H>
  __device__ void operator()(H h, shared_storage<H>& shared, unsigned* out) const {
    mirror(h, shared.tile, out);
  }
};

struct with_accessor {
  template <class H>
  __device__ void operator()(H h, ec::local_accessor<unsigned, ec::dynamic> tile,
                             unsigned* out) const {
    mirror(h, tile.data(), out);
  }
};

int main() try {
  const unsigned n = 12;
  unsigned* out = nullptr;
  ec::check(cudaMallocManaged(&out, n * sizeof *out));
  const auto show = [&] {
    ec::check(cudaDeviceSynchronize());
    for (unsigned i = 0; i < n; ++i) std::cout << out[i] << (i + 1 < n ? ' ' : '\n');
  };

  ec::launch(nullptr, ec::block_dims<4>() & ec::grid_dims(n / 4), with_storage{}, out);
  show();

  const unsigned threads = 6;
  ec::launch(nullptr, ec::block_dims(threads) & ec::grid_dims(n / threads), with_accessor{},
             ec::local<unsigned>(threads), out);
  show();
} catch (const ec::error& error) {
  std::cout << error.what() << '\n';
  return 1;
}
