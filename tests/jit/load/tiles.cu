// Tiles in specialisations.
#include <cuda_bf16.h>

#include <cstring>
#include <random>

#define TEST_COLLECTIVES
#include "exercise_source.embedded.hpp"
#include "support/jit.hpp"
#include "tiles_source.embedded.hpp"
// The kernels need the import.
#include "tiles/agrees.hpp"

namespace {

jit::program tiles_program(const std::string& more = "") {
  jit::program program(
      "#include <cuda_bf16.h>\n#include <echelon/collectives.hpp>\n#include <exercise>\n"
      "#include <tiles>\n" +
      more);
  return program.add_header("exercise", exercise_source).add_header("tiles", tiles_source);
}

}  // namespace

TEST_CASE_METHOD(fresh_cache, "NVRTC compiles a tile to accesses of 16 bytes, in no local memory") {
  const std::string ptx(tiles_program(R"(
__global__ void kernel(decltype(echelon::grid_dims(1) & echelon::block_dims(1)) h, const float* in,
                       __nv_bfloat16* out, int* counts, int n) {
  moves<echelon::block_level, 8, 2>{}(h, in, out, counts, n, counts);
  combines<echelon::block_level, 4, 2, kinds::numbers<float, echelon::maximum>>{}(h, in, out, out, out, n);
})")
                            .compile(jit::code_type::ptx)
                            .bytes());
  CHECK_THAT(ptx, says("ld.global.v4", "st.global.v4") && !says(".local"));
}

TEST_CASE_METHOD(on_gpu, "tiles are right in a specialisation, cold and warm", "[gpu]") {
  need_gpu(9);
  const jit::program program = tiles_program();
  const auto moving = [&]<class Level>(Level, int width, int runs) {
    return program.specialize("moves", jit::type<Level>, width, runs);
  };
  const auto combining = [&]<class Level, class Kind>(Level, int width, int runs, Kind) {
    return program.specialize("combines", jit::type<Level>, width, runs, jit::type<Kind>);
  };
  const auto line = [](int threads) { return ec::grid_dims(2) & ec::block_dims(threads); };
  const auto clusters = line(64) & ec::cluster_dims(3);
  using byte = unsigned char;
  using kinds::composition;
  using floats = kinds::numbers<float, ec::maximum, -2000>;
  for (int run = 0; run < 2; ++run) {
    forget_memory();
    check_moves<byte, 16, 2, std::size_t>(ec::grid, line(96), number_from<byte>,
                                          moving(ec::grid, 16, 2));
    check_moves<__nv_bfloat16, 8, 2>(ec::block, line(77), number_from<float>,
                                     moving(ec::block, 8, 2));
    check_moves<double, 4, 1>(ec::lanes<8>, line(100), number_from<__nv_bfloat16>,
                              moving(ec::lanes<8>, 4, 1));
    check_moves<short, 8, 1>(ec::thread, line(5), number_from<short>, moving(ec::thread, 8, 1));
    check_combines<composition, 1, 2>(ec::block, line(200),
                                      combining(ec::block, 1, 2, composition{}));
    check_combines<floats, 4, 2>(ec::warp, line(77), combining(ec::warp, 4, 2, floats{}));
    check_combines<floats, 4, 1>(ec::cluster, clusters, combining(ec::cluster, 4, 1, floats{}));
  }
}
