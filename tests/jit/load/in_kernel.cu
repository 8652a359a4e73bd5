// The collectives, barriers and shared_storage in specialisations, on a real device.
#define TEST_COLLECTIVES
#include "exercise_source.embedded.hpp"
#include "support/jit.hpp"
// The kernels need the import.
#include "collectives/agrees.hpp"

namespace {

constexpr auto mirror_source = R"(
#include <echelon/hierarchy.hpp>
namespace ec = echelon;
struct mirror {
  template <class H>
  struct alignas(128) shared_storage { int rows[H::static_count(ec::thread, ec::block)][128]; };

  template <class H, class Tile>
  __device__ void operator()(H h, shared_storage<H>& own, int* out, Tile tile) const {
    const int me = h.rank(ec::thread, ec::block), n = h.count(ec::thread, ec::block);
    own.rows[me][0] = own.rows[me][127] = me;
    tile[me] = 1000;
    h.sync(ec::block);
    out[h.rank()] = own.rows[n - 1 - me][127] + own.rows[0][0] + tile[n - 1];
    h.sync(ec::grid);
    if (h.is_first()) out[0] += out[h.count() - 1];
  }
};)";

}  // namespace

TEST_CASE_METHOD(on_gpu, "the collectives are right in a specialisation, cold and warm", "[gpu]") {
  need_gpu(9);
  using kinds::composition;
  using floats = kinds::numbers<float, ec::plus>;
  jit::program program("#include <echelon/collectives.hpp>\n#include <exercise>\n");
  program.add_header("exercise", exercise_source);
  const auto check = [&]<class Kind, class Level>(Kind, Level level, auto h) {
    check_collectives<Kind>(level, h,
                            program.specialize("exercise", jit::type<Level>, jit::type<Kind>));
  };
  for (int run = 0; run < 2; ++run) {
    forget_memory();
    check(composition{}, ec::block, ec::grid_dims(2) & ec::block_dims(32, 12));
    check(floats{}, ec::block, ec::grid_dims(2) & ec::block_dims(77));
    check(floats{}, ec::lanes<4>, ec::grid_dims(2) & ec::block_dims(77));
    check(composition{}, ec::warpgroup, ec::grid_dims(2) & ec::block_dims(300));
    check(floats{}, ec::cluster, ec::grid_dims(2) & ec::cluster_dims(3) & ec::block_dims(128));
  }
}

TEST_CASE_METHOD(on_gpu, "a specialisation gets the shared_storage of each shape", "[gpu]") {
  need_gpu(9);
  const auto mirror = jit::program(mirror_source).specialize("mirror");
  const device_array<int> out(1000);
  const auto first_of = [&](int threads) {
    const auto h = ec::grid_dims(2) & ec::block_dims(threads);
    ec::launch(nullptr, ec::make_config(h, {.cooperative = true}), mirror, out.data(),
               ec::local<int>(threads));
    return out.to_host()[0];
  };
  CHECK(first_of(33) == 2032);
  CHECK(first_of(400) == 2399);
  CHECK_THROWS_WITH(first_of(500), says("256112 for its shared_storage", "232448"));
}
