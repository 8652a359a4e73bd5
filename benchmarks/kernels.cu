// GPU time of the suite's kernels in each form, and of the example's filter with and without
// specialisation.
#include <echelon/jit.hpp>

#include "box_filter_source.embedded.hpp"
#include "gpu_time.hpp"
#include "kernels/box_filter.cuh"
#include "suite/suite.hpp"

namespace ec = echelon;

namespace {

void add_row(const std::string& kernel, suite::row made) {
  const auto row = std::make_shared<suite::row>(std::move(made));
  for (std::size_t at = 0; at < row->forms.size(); ++at) {
    const std::string name = kernel + '/' += row->forms[at].name;
    if (!row->passes(row->forms[at])) throw std::runtime_error(name + " gives a wrong result");
#ifdef __clang__
    // NVRTC is nvcc's compiler, so its peer is the handwritten form that nvcc built.
    if (row->forms[at].name == std::string("specialized") && kernel != "filter") continue;
#endif
    add_gpu_benchmark(name, [row, at](cudaStream_t on) { row->forms[at].launch(on); }, 10, 41);
  }
}

suite::row filter_row() {
  constexpr int side = 8192;
  constexpr std::size_t n = std::size_t{side} * side;
  const auto pixels = std::make_shared<common::device_array<float>>(common::sample<float>(n, 256));
  suite::row row{{}, {pixels}, std::make_shared<common::device_array<float>>(n), {}};
  const float* in = pixels->data();
  float* out = row.out->data();

  const auto h = ec::block_dims(32, 8) & ec::cover(side, side).per_block(32, 8 * 4);
  const auto kernel = ec::jit::program(box_filter_source).specialize("box_filter", 2, 4);
  const auto specialized = [=](cudaStream_t on) { ec::launch(on, h, kernel, in, out, side); };
  const auto unspecialized = [=](cudaStream_t on) {
    ec::launch(on, h, any_box_filter<4>, in, out, side, 2, ec::local<float>(36 * 36));
  };
  row.forms = {{"unspecialized", unspecialized, 0}, {"specialized", specialized, 0}};
  // The example checks the filter against the host.
  unspecialized(nullptr);
  row.is_right = [first = row.out->to_host()](const std::vector<float>& got) {
    return got == first;
  };
  return row;
}

}  // namespace

void add_benchmarks(bool has_gpu) {
  if (!has_gpu) return;
  for (const auto& [name, make] : suite::kernels()) add_row(name, make());
  add_row("filter", filter_row());
}
