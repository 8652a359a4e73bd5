// A callable's shared_storage, on the GPU and against the model of a driver.
#include "support/model_driver.hpp"
#include "support/test.hpp"

namespace {

/// Each thread marks its share of an array, and then counts the marks in all of it.
template <class H, class T>
__device__ int marks_kept(H h, T* cells, unsigned n, T mark) {
  for (const unsigned i : h.stride(n, ec::thread, ec::block)) cells[i] = mark;
  h.sync(ec::block);
  int kept = 0;
  for (unsigned i = 0; i < n; ++i) kept += cells[i] == mark ? 1 : 0;
  return kept;
}

template <unsigned Bytes, unsigned Alignment = 1>
struct with_neighbours {
  struct alignas(Alignment) shared_storage {
    char cells[Bytes];
  };

  __device__ void operator()(auto h, shared_storage& own, int* kept,
                             ec::local_accessor<char, 7> tile) const {
    // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): shared memory is never initialised
    extern __shared__ char by_option[];
    marks_kept(h, by_option, 5, 'a');
    marks_kept(h, tile.data(), 7, 'b');
    const int in_storage = marks_kept(h, own.cells, Bytes, 'c');
    if (!h.is_first()) return;
    const bool aligned =
        reinterpret_cast<std::uintptr_t>(&own) % (Alignment < 16 ? 16 : Alignment) == 0;
    *kept = aligned && by_option[4] == 'a' && tile[0] == 'b' && tile[6] == 'b' ? in_storage : -1;
  }
};

struct table {
  int values[64];
};

struct by_hierarchy {
  table offsets;

  template <class H>
  struct shared_storage {
    int cells[H::static_count(ec::thread, ec::block)];
  };

  template <class H>
  __device__ void operator()(H h, shared_storage<H>& own, const table& more, int* out,
                             long times) const {
    const unsigned me = h.rank(ec::thread, ec::block);
    own.cells[me] = static_cast<int>(me * times);
    h.sync(ec::block);
    out[me] = own.cells[h.count(ec::thread, ec::block) - 1 - me] + offsets.values[me % 64] +
              more.values[me % 64];
  }
};

template <unsigned Bytes>
struct only_storage {
  struct shared_storage {
    char cells[Bytes];
  };
  __device__ void operator()(auto h, auto& own) const { own.cells[h.rank()] = 1; }
};

/// As written before the name had a meaning.
struct passes_its_own {
  struct shared_storage {
    int value;
  };
  __device__ void operator()(auto, const shared_storage& given, int* out) const {
    *out = given.value;
  }
};

struct differs_on_the_device {
  struct shared_storage {
#ifdef __CUDA_ARCH__
    char cells[2000];
#else
    char cells[1000];
#endif
  };
  __device__ void operator()(auto, shared_storage& own) const { own.cells[0] = 1; }
};

constexpr auto one_block = ec::grid_dims(1) & ec::block_dims<64>();

}  // namespace

TEST_CASE("shared_storage is aligned, and stands beside accessors and shared_bytes", "[gpu]") {
  need_gpu(9);
  const auto kept_by = [](auto callable) {
    const device_array<int> kept(1);
    ec::launch(nullptr, ec::make_config(one_block, {.shared_bytes = 5}), callable, kept.data(),
               ec::local_accessor<char, 7>{});
    return kept.to_host()[0];
  };
  CHECK(kept_by(with_neighbours<3>{}) == 3);
  CHECK(kept_by(with_neighbours<3000, 1024>{}) == 3000);
  CHECK(kept_by(with_neighbours<model_driver::most_shared - 32>{}) ==
        model_driver::most_shared - 32);
  CHECK_THROWS_WITH(kept_by(with_neighbours<model_driver::most_shared - 31>{}),
                    says("232449", "232417 for its shared_storage", "232448"));
}

TEST_CASE("shared_storage may depend on the hierarchy, and tables stay in place beside it",
          "[gpu]") {
  need_gpu();
  const device_array<int> out(256);
  const by_hierarchy reverse{{{1000}}};
  const table more{{20000}};
  const auto first_of = [&](auto h) {
    ec::launch(nullptr, h, reverse, more, out.data(), 2);
    CHECK(ec::inspect(nullptr, h, reverse, more, out.data(), 2).local_bytes == 0);
    return out.to_host()[0];
  };
  CHECK(first_of(one_block) == 21126);
  CHECK(first_of(ec::cover(1) & ec::block_dims<32, 8>()) == 21510);
}

TEST_CASE("shared_storage of another size on the device is refused", "[gpu]") {
  need_gpu();
  CHECK_THROWS_WITH(ec::launch(nullptr, one_block, differs_on_the_device{}),
                    says("shared_storage", "__CUDA_ARCH__"));
  static_cast<void>(cudaGetLastError());
}

TEST_CASE("occupancy and fill_device count shared_storage", "[gpu]") {
  need_gpu(9);
  const auto block = ec::block_dims<64>();
  const ec::occupancy_report report = ec::occupancy(nullptr, block, only_storage<100'000>{});
  CHECK(report.blocks_per_multiprocessor == 2);
  CHECK(report.limited_by == ec::occupancy_limit::shared_memory);
  CHECK(
      ec::fill_device(nullptr, block, only_storage<100'000>{}).template count_as<int>(ec::block) ==
      2 * report.multiprocessors);
}

TEST_CASE("a launch reserves shared_storage last, and refuses too much with both numbers") {
  model_driver model;
  int* const out = nullptr;
  ec::launch(nullptr, ec::make_config(one_block, {.shared_bytes = 5}),
             with_neighbours<100'000, 64>{}, out, ec::local_accessor<char, 7>{});
  CHECK(model.launches.back().config.sharedMemBytes == 32 + 48 + 100'032);
  ec::launch(nullptr, one_block, passes_its_own{}, passes_its_own::shared_storage{7}, out);
  CHECK(model.launches.back().config.sharedMemBytes == 0);
  CHECK_THROWS_WITH(ec::launch(nullptr, one_block, only_storage<300'000>{}),
                    says("only_storage", "300000 for its shared_storage", "has 232448"));
}
