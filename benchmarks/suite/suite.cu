#include <algorithm>
#include <cmath>

#include "handwritten.cuh"
#include "hopper_source.embedded.hpp"
#include "normalized.hpp"
#include "ported_source.embedded.hpp"
#include "problems_source.embedded.hpp"
#include "products.hpp"
#include "suite.hpp"
#include "tiled_source.embedded.hpp"
#include "tma_source.embedded.hpp"

#ifdef ECHELON_IMPORT
import echelon.collectives;
import echelon.jit;
#else
#include <echelon/collectives.hpp>
#include <echelon/jit.hpp>
#endif

#include "kernels/tiled_product.cuh"
#include "kernels/tma_product.cuh"
#include "ported.cuh"

namespace ec = echelon;
using common::sample;
using std::size_t;

namespace suite {
namespace {

ec::jit::program ported_program() {
  ec::jit::program program(
      "#include <echelon/collectives.hpp>\n#include <hopper>\n#include <problems>\n"
      "#include <tiled>\n#include <tma>\n#include <ported>\n");
  program.add_header("hopper", hopper_source).add_header("problems", problems_source);
  program.add_header("tiled", tiled_source).add_header("tma", tma_source);
  return program.add_header("ported", ported_source);
}

struct builder : row {
  explicit builder(size_t results) { out = std::make_shared<common::device_array<float>>(results); }

  template <class T>
  const T* input(const std::vector<T>& values) {
    const auto array = std::make_shared<common::device_array<T>>(values);
    inputs.push_back(array);
    return array->data();
  }

  template <class... Params, class... Args>
  void by_hand(void (*kernel)(Params...), dim3 grid, dim3 block, size_t shared, Args... args) {
    cudaFuncAttributes attributes{};
    ec::check(cudaFuncGetAttributes(&attributes, kernel));
    forms.push_back({"handwritten",
                     [=](cudaStream_t stream) { kernel<<<grid, block, shared, stream>>>(args...); },
                     static_cast<int>(attributes.localSizeBytes)});
  }

  template <class H, class Kernel, class... Args>
  void add(const char* name, H h, const Kernel& kernel, const Args&... args) {
    forms.push_back({name, [=](cudaStream_t stream) { ec::launch(stream, h, kernel, args...); },
                     ec::inspect(nullptr, h, kernel, args...).local_bytes});
  }

  /// Adds the functor compiled in, and specialised by its name.
  template <class Functor, class H, class... Args>
  void ported(H h, const Args&... args) {
    add("echelon", h, Functor{}, args...);
    add("specialized", h, ported_program().specialize(ec::jit::type_name<Functor>()), args...);
  }

  void expect(std::vector<float> values) {
    is_right = [expected = std::move(values)](const std::vector<float>& got) {
      return got == expected;
    };
  }
};

row tiled_row() {
  constexpr int n = 4096;
  const auto left = sample<float>(size_t{n} * n, 5);
  const auto right = sample<float>(left.size(), 3);
  builder made(left.size());
  const float* a = made.input(left);
  const float* b = made.input(right);
  float* c = made.out->data();
  made.by_hand(handwritten::tiled_product, {n / 128, n / 128}, {16, 16}, 0, a, b, c, n);
  made.ported<tiled_product>(ec::block_dims<16, 16>() & ec::cover(n, n).per_block(128, 128), a, b,
                             c, n, tiled_product::tile{}, tiled_product::tile{});
  made.is_right = [=](const auto& got) { return common::is_product(left, right, got, n); };
  return made;
}

row tma_row() {
  constexpr int n = 4096;
  const auto left = sample<float>(size_t{n} * n, 5);
  const auto right = sample<float>(left.size(), 3);
  builder made(left.size());
  const CUtensorMap a = common::tensor_map(made.input(common::as_halves(left)), n);
  const CUtensorMap b = common::tensor_map(made.input(common::as_halves(right)), n);
  float* c = made.out->data();
  ec::check(cudaFuncSetAttribute(handwritten::tma_product,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 handwritten::tma_shared_bytes));
  made.by_hand(handwritten::tma_product, {n / 128, n / 128}, 256, handwritten::tma_shared_bytes, a,
               b, c, n);
  made.ported<tma_product>(ec::block_dims<256>() & ec::cover(n, n).per_block(128, 128), a, b, c, n,
                           tma_product::pipeline{}, tma_product::barriers{});
  made.is_right = [=](const auto& got) { return common::is_product(left, right, got, n, true); };
  return made;
}

row stencil_row() {
  using problems::column;
  constexpr int side = 2 * problems::radius + 1;
  constexpr int n = 4096;
  constexpr size_t pitch = n + side - 1;
  const auto cells = sample<float>(pitch * pitch, 100);
  builder made(size_t{n} * n);
  const float* in = made.input(cells);
  made.by_hand(handwritten::wide_stencil, {n / 64, n / 4 / column}, {64, 4}, 0, in,
               made.out->data(), n);
  made.ported<wide_stencil>(ec::block_dims<64, 4>() & ec::cover(n, n / column), in,
                            made.out->data(), n);

  std::vector<float> expected(size_t{n} * n);
  for (size_t y = 0; y < n; ++y) {
    for (int at = 0; at < side * side; ++at) {
      const float weight = problems::weight(at % side, at / side);
      const float* line = &cells[(y + static_cast<size_t>(at / side)) * pitch] + at % side;
      for (size_t x = 0; x < n; ++x) expected[y * n + x] += weight * line[x];
    }
  }
  made.expect(std::move(expected));
  return made;
}

row softmax_row() {
  constexpr int rows = 30'001;
  constexpr int columns = 1000;
  const auto scores = sample<float>(size_t{rows} * columns, 13);
  builder made(scores.size());
  const float* in = made.input(scores);
  made.by_hand(handwritten::softmax, (rows + 7) / 8, 256, 0, in, made.out->data(), rows, columns);
  made.ported<softmax>(ec::block_dims<256>() & ec::cover(rows).per(ec::warp), in, made.out->data(),
                       rows, columns);
  made.is_right = [=](const std::vector<float>& got) {
    for (size_t start = 0; start < scores.size(); start += columns) {
      double sum = 0;
      for (size_t i = start; i < start + columns; ++i) sum += std::exp(scores[i]);
      for (size_t i = start; i < start + columns; ++i) {
        if (!(std::abs(got[i] * sum / std::exp(scores[i]) - 1) < 1e-4)) return false;
      }
    }
    return true;
  };
  return made;
}

row layer_norm_row() {
  constexpr int rows = 20'001;
  constexpr int columns = 1536;
  const auto values = sample<float>(size_t{rows} * columns, 97);
  const auto gains = sample<float>(columns, 5);
  const auto biases = sample<float>(columns, 3);
  builder made(values.size());
  const float* in = made.input(values);
  const float* gain = made.input(gains);
  const float* bias = made.input(biases);
  float* out = made.out->data();
  made.by_hand(handwritten::layer_norm, rows, 256, 0, in, gain, bias, out, columns);
  made.ported<layer_norm>(ec::block_dims<256>() & ec::cover(rows).per(ec::block), in, gain, bias,
                          out, columns);
  made.is_right = [=](const auto& got) {
    return common::is_layer_norm(values, gains, biases, got);
  };
  return made;
}

row transposition_row() {
  constexpr unsigned n = 4096;
  const auto cells = sample<float>(size_t{n} * n, 1'000'003);
  builder made(cells.size());
  const float* in = made.input(cells);
  made.by_hand(handwritten::transposition, {n / 32, n / 32}, {32, 8}, 0, in, made.out->data(), n);
  made.ported<transposition>(ec::block_dims<32, 8>() & ec::cover(n, n).per_block(32, 32), in,
                             made.out->data(), n, transposition::padded{});

  std::vector<float> expected(cells.size());
  for (size_t at = 0; at < cells.size(); ++at) expected[at] = cells[at % n * n + at / n];
  made.expect(std::move(expected));
  return made;
}

row sparse_row() {
  constexpr int rows = 200'001;
  std::vector<int> offsets{0};
  for (const int length : sample<int>(rows, 200)) offsets.push_back(offsets.back() + length);
  const auto entries = static_cast<size_t>(offsets.back());
  const auto factors = sample<float>(entries, 7);
  const auto operand = sample<float>(rows, 11);
  auto places = sample<int>(entries, 2000);  // a band around the diagonal
  std::vector<float> expected(rows);
  for (size_t at = 0, line = 0; at < entries; ++at) {
    while (at == static_cast<size_t>(offsets[line + 1])) ++line;
    places[at] = (places[at] + static_cast<int>(line)) % rows;
    expected[line] += factors[at] * operand[static_cast<size_t>(places[at])];
  }

  builder made(rows);
  const int* starts = made.input(offsets);
  const int* columns = made.input(places);
  const float* values = made.input(factors);
  const float* x = made.input(operand);
  float* y = made.out->data();
  made.by_hand(handwritten::sparse_product, (rows + 7) / 8, 256, 0, starts, columns, values, x, y,
               rows);
  made.ported<sparse_product>(ec::block_dims<256>() & ec::cover(rows).per(ec::warp), starts,
                              columns, values, x, y, rows);
  made.expect(std::move(expected));
  return made;
}

row sum_row() {
  constexpr int n = 1'500'001;  // 18 MB in all, which stay in the L2 cache
  const auto first = sample<float>(n, 100);
  auto second = sample<float>(n, 77);
  builder made(n);
  const float* x = made.input(first);
  const float* y = made.input(second);
  float* out = made.out->data();
  const auto h = ec::fill_device(nullptr, ec::block_dims<256>(), scaled_sum{}, 3.F, x, y, out, n);
  made.by_hand(handwritten::scaled_sum, h.extents(ec::block), 256, 0, 3.F, x, y, out, n);
  made.ported<scaled_sum>(h, 3.F, x, y, out, n);

  for (size_t i = 0; i < n; ++i) second[i] += 3 * first[i];
  made.expect(std::move(second));
  return made;
}

struct member_filter {
  static constexpr bool restrict_pointers = true;
  problems::table taps;

  __device__ void operator()(ec::any_hierarchy auto h, const float* __restrict__ in,
                             float* __restrict__ out, int n) const {
    table_filter{}(h, taps, in, out, n);
  }
};

row table_row() {
  constexpr int n = 1'000'001;
  constexpr int count = 750;
  const auto weights = sample<float>(count, 9);
  const auto signal = sample<float>(n + count, 100);
  problems::table taps{{}, count};
  std::ranges::copy(weights, taps.weights);
  builder made(n);
  const float* in = made.input(signal);
  float* out = made.out->data();
  const auto h = ec::block_dims<256>() & ec::cover(n);
  made.by_hand(handwritten::table_filter, (n + 255) / 256, 256, 0, taps, in, out, n);
  made.ported<table_filter>(h, taps, in, out, n);
  made.add("member", h, member_filter{taps}, in, out, n);

  std::vector<float> expected(n);
  for (size_t k = 0; k < count; ++k) {
    for (size_t i = 0; i < n; ++i) expected[i] += weights[k] * signal[i + k];
  }
  made.expect(std::move(expected));
  return made;
}

}  // namespace

bool row::passes(const form& tried) const {
  ec::check(cudaMemset(out->data(), 0xff, out->size() * sizeof(float)));
  tried.launch(nullptr);
  ec::check(cudaGetLastError());
  return is_right(out->to_host());
}

std::vector<std::pair<std::string, row (*)()>> kernels() {
  return {{"tiled_product", tiled_row},   {"tma_product", tma_row},
          {"wide_stencil", stencil_row},  {"softmax", softmax_row},
          {"layer_norm", layer_norm_row}, {"transposition", transposition_row},
          {"sparse_product", sparse_row}, {"scaled_sum", sum_row},
          {"table_filter", table_row}};
}

}  // namespace suite
