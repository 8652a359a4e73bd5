// Sums, scans and selections over the grid against CUB's. Each form must give CUB's result.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <echelon/grid_value.hpp>
#include <echelon/jit.hpp>
#include <map>

#include "common.hpp"
#include "kernels/whole_grid.cuh"
#include "timing.hpp"
#include "whole_grid_source.embedded.hpp"

namespace {

namespace ec = echelon;
using common::device_array;
using ec::check;

constexpr std::size_t most_bytes = std::size_t{4} << 27;

/// Starts while the kernel before it ends.
template <class Kernel>
struct early {
  template <class... Args>
  __device__ void operator()(auto h, Args... args) const {
    ec::launch_dependents();
    ec::wait_for_dependency();
#ifdef __CUDA__
    [[clang::always_inline]]
#endif
    Kernel{}(h, args...);
  }
};

/// Half are negative, and the rest nearly cancel them, so a sum of floats is exact in any order.
struct scatter_signs {
  template <class T>
  __device__ void operator()(auto h, T* to, std::size_t n) const {
    for (const std::size_t i : h.stride(n)) {
      const unsigned bits = static_cast<unsigned>(i / 2) * 2654435761U;
      const bool is_first_low = ((bits ^ bits >> 15) * 2246822519U >> 31) != 0;
      to[i] = static_cast<T>(is_first_low == (i % 2 == 0) ? -1 : i % 1024 < 2 ? 2 : 1);
    }
  }
};

struct is_negative {
  template <class T>
  __device__ bool operator()(T value) const {
    return value < 0;
  }
};

struct shared_parts {
  device_array<char> out{most_bytes};
  device_array<char> room{std::size_t{1} << 26};
  device_array<double> answer{1};
  ec::jit::program program{"#include <echelon/grid_value.hpp>\n" + std::string(whole_grid_source)};

  static shared_parts& get() {
    static auto& all = *new shared_parts;
    return all;
  }
};

template <class T>
struct typed_parts {
  device_array<char> bytes{most_bytes};
  T* in = reinterpret_cast<T*>(bytes.data());
  ec::grid_value<T> sum;
  ec::grid_value<int> kept;

  typed_parts() {
    ec::launch(cudaStreamPerThread, ec::block_dims<256>() & ec::grid_dims(1024), scatter_signs{},
               in, most_bytes / sizeof(T));
  }

  static typed_parts& get() {
    static auto& all = *new typed_parts;
    return all;
  }
};

template <class T>
std::vector<T> on_host(const void* from, std::size_t count) {
  std::vector<T> all(count);
  check(
      cudaMemcpyAsync(all.data(), from, count * sizeof(T), cudaMemcpyDefault, cudaStreamPerThread));
  check(cudaStreamSynchronize(cudaStreamPerThread));
  return all;
}

/// The forms of one row. `result(is_cub)` is what the last one left.
void add_row(const std::string& row, std::size_t n, const std::map<std::string, launcher>& forms,
             const auto& result) {
  forms.at("cub")(cudaStreamPerThread);
  const auto expected = result(true);
  const int times = n <= 1 << 20 ? 400 : 10;
  for (const auto& [form, launch] : forms) {
    check(cudaMemsetAsync(shared_parts::get().out.data(), 0, most_bytes, cudaStreamPerThread));
    launch(cudaStreamPerThread);
    const std::string ending = '/' + form;
    if (result(form == "cub") != expected) throw std::runtime_error((row + ending) += " is wrong");
    add_stream_benchmark(row + ending, launch, times);
    if (n <= 1 << 20) add_gpu_benchmark((row + "_graph") += ending, launch, 200, 5);
  }
}

template <class T, int Runs>
void add_rows(const std::string& name, std::size_t n, auto block) {
  constexpr int width = 16 / sizeof(T);
  shared_parts& all = shared_parts::get();
  typed_parts<T>& own = typed_parts<T>::get();
  const T* const in = own.in;
  T* const out = reinterpret_cast<T*>(all.out.data());
  void* const answer = all.answer.data();
  const auto count = static_cast<int>(n);
  const auto cover = ec::cover(n).per_thread(width * Runs);

  const auto forms = [&]<class Kernel>(Kernel, const char* functor, auto h, auto& value, auto cub,
                                       auto... args) {
    const auto specialized = all.program.specialize(functor, width, Runs);
    const auto overlapping = ec::make_config(h, {.programmatic_dependency = true});
    return std::map<std::string, launcher>{
        {"echelon", [=, &value](cudaStream_t on) { ec::launch(on, h, Kernel{}, args..., value); }},
        {"specialized",
         [=, &value](cudaStream_t on) { ec::launch(on, h, specialized, args..., value); }},
        {"early",
         [=, &value](cudaStream_t on) {
           ec::launch(on, overlapping, early<Kernel>{}, args..., value);
         }},
        {"cub", [=, &all](cudaStream_t on) {
           std::size_t bytes = all.room.size();
           check(cub(all.room.data(), bytes, on));
         }}};
  };

  const auto cub_sum = [=](void* room, std::size_t& bytes, cudaStream_t on) {
    return cub::DeviceReduce::Sum(room, bytes, in, static_cast<T*>(answer), count, on);
  };
  add_row(
      "sum_" + name, n,
      forms(sum_all<width, Runs>{}, "sum_all", block & cover.resident(), own.sum, cub_sum, in, n),
      [&](bool is_cub) {
        return is_cub ? on_host<T>(answer, 1)[0] : own.sum.get(cudaStreamPerThread);
      });

  const auto cub_scan = [=](void* room, std::size_t& bytes, cudaStream_t on) {
    return cub::DeviceScan::InclusiveSum(room, bytes, in, out, count, on);
  };
  add_row("scan_" + name, n,
          forms(running_sum<width, Runs>{}, "running_sum", block & cover, own.sum, cub_scan, in, n,
                out),
          [&](bool) { return on_host<T>(out, n); });

  const auto cub_select = [=](void* room, std::size_t& bytes, cudaStream_t on) {
    return cub::DeviceSelect::If(room, bytes, in, out, static_cast<int*>(answer), count,
                                 is_negative{}, on);
  };
  add_row("select_" + name, n,
          forms(keep_below<width, Runs>{}, "keep_below", block & cover, own.kept, cub_select, in, n,
                T{0}, out),
          [&](bool is_cub) {
            const int kept =
                is_cub ? on_host<int>(answer, 1)[0] : own.kept.get(cudaStreamPerThread);
            return on_host<T>(out, static_cast<std::size_t>(kept));
          });
}

}  // namespace

void add_benchmarks(bool has_gpu) {
  if (!has_gpu) return;
  const auto block = ec::block_dims<256>();
  for (const int log : {14, 17, 20})
    add_rows<float, 4>(std::to_string(log), std::size_t{1} << log, block);
  add_rows<float, 8>("27", std::size_t{1} << 27, ec::block_dims<128>());

  // Nothing was tuned to these.
  for (const std::size_t n : {300'007U, 50'000'017U}) {
    const std::string size = n < 1 << 20 ? "_small" : "_large";
    add_rows<short, 4>("short" + size, n, ec::block_dims<384>());
    add_rows<int, 4>("int" + size, n, ec::block_dims(192));
    add_rows<double, 8>("double" + size, n, ec::block_dims<128>());
  }
  add_solver_benchmarks();
}
