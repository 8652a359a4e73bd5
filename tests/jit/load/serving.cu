// A kernel_template with a fallback, on a real device.
#include <future>

#define TEST_COLLECTIVES
#include "support/jit.hpp"

namespace {

// Each fallback adds a million, so that a result tells which code ran.
constexpr int mark = 1'000'000;

constexpr auto served_source = R"(
#include <echelon/grid_value.hpp>
namespace ec = echelon;
template <int N> struct row_sum {
  __device__ void operator()(auto h, const int* in, int* out, int) const {
    const auto t = ec::tile<4, (N + 127) / 128>(h, ec::warp, N);
    const int sum = ec::reduce(t, t.load(in));
    if (h.is_first()) *out = sum;
  }
};
template <int N> struct meet {
  // So few of its blocks are resident that the fallback's grid would be refused.
  struct shared_storage { int words[25'000]; };
  __device__ void operator()(auto h, shared_storage&, ec::grid_reducer<int> sum, int n) const {
    int mine = 0;
    for (const int i : h.stride(n)) mine += i % N;
    (void)sum.reduce(h, mine);
  }
};
__global__ void marked(const int* in, int* out, int n) { *out = 1000000 + n; })";

struct row_sum_any {
  static constexpr auto default_config() { return ec::grid_dims(1) & ec::block_dims<32>(); }

  __device__ void operator()(auto h, const int* in, int* out, int n) const {
    int mine = 0;
    for (const int i : h.stride(n)) mine += in[i];
    const int sum = ec::reduce(h, ec::warp, mine);
    if (h.is_first()) *out = sum + mark;
  }
};

struct meet_any {
  int modulus;

  __device__ void operator()(auto h, ec::grid_reducer<int> sum, int n) const {
    int mine = 0;
    for (const int i : h.stride(n)) mine += i % modulus;
    (void)sum.reduce(h, mine);
  }
};

__global__ void marked(const int*, int* out, int n) { *out = mark + n; }

struct serving_on_gpu : on_gpu {
  static constexpr auto h = ec::grid_dims(1) & ec::block_dims<32>();
  const jit::program program{served_source};
  const device_array<int> ones{std::vector<int>(1000, 1)};
  const int* in = ones.data();
  const device_array<int> out{1};

  [[nodiscard]] int result() const { return out.to_host()[0]; }
};

}  // namespace

TEST_CASE_METHOD(serving_on_gpu, "eight threads serve 100 shapes, cold and warm", "[gpu]") {
  constexpr int shapes = 100;
  for (const bool is_warm : {false, true}) {
    forget_memory();
    const std::uint64_t before = builds();
    const jit::kernel_template sum =
        jit::program(served_source).kernel_template("row_sum").with_fallback(row_sum_any{});
    const device_array<int> sums(std::size_t{8} * shapes);
    const auto serve = [&](int thread) {
      int wrong = 0;
      int* const own = sums.data() + std::ptrdiff_t{thread} * shapes;
      for (bool is_last = false; !is_last;) {
        for (int at = 0; at < shapes; ++at) {
          const int place = (at + 13 * thread) % shapes;
          const int n = 1 + 7 * place;
          ec::launch(cudaStreamPerThread, ec::grid_dims(1), sum(n), in, own + place, n);
        }
        std::vector<int> got(shapes);
        ec::check(cudaMemcpyAsync(got.data(), own, sizeof(int) * shapes, cudaMemcpyDefault,
                                  cudaStreamPerThread));
        ec::check(cudaStreamSynchronize(cudaStreamPerThread));
        for (int at = 0; const int any : got) wrong += any % mark != 1 + 7 * at++ ? 1 : 0;
        is_last = std::ranges::max(got) < mark;
        if (thread % 2 == 0) sum.wait();
      }
      return wrong;
    };
    std::vector<std::future<int>> threads(8);
    for (int thread = 0; auto& any : threads) any = std::async(std::launch::async, serve, thread++);
    for (auto& thread : threads) CHECK(thread.get() == 0);
    CHECK(builds() - before == (is_warm ? 0 : shapes));
    CHECK(sum.statistics().shapes == shapes);
    CHECK((is_warm || sum.statistics().fallbacks >= shapes));
  }
}

TEST_CASE_METHOD(serving_on_gpu, "any kind of kernel is a fallback", "[gpu]") {
  const jit::kernel_template plain = program.kernel_template("row_sum");
  int n = 0;
  const auto check = [&](const auto& fallback) {
    const jit::kernel_template sum = plain.with_fallback(fallback);
    for (const int more : {mark, 0}) {
      ec::launch(nullptr, h, sum(n + 1), in, out.data(), n + 1);
      CHECK(result() == more + n + 1);
      sum.wait();
    }
    ++n;
  };
  check(marked);
  check(program.kernel("marked"));
  check(program.kernel<void(const int*, int*, int)>("marked"));
  check(jit::program(
            "struct any_length { __device__ void operator()(auto, const int*, int* out, int n) "
            "const { *out = 1000000 + n; } };")
            .specialize("any_length"));

  jit::arguments list;
  list.push_back(in);
  list.push_back(out.data());
  list.push_back(77);
  const jit::kernel_template sum = plain.with_fallback(program.kernel("marked"));
  for (const int expected : {mark + 77, 77}) {
    ec::launch(nullptr, h, sum(77), list);
    CHECK(result() == expected);
    sum.wait();
  }
}

TEST_CASE_METHOD(serving_on_gpu, "a graph takes up the code, and a capture waits for it", "[gpu]") {
  const jit::kernel_template sum = program.kernel_template("row_sum").with_fallback(row_sum_any{});
  cudaStream_t stream = cudaStreamPerThread;
  ec::graph step;
  for (const int expected : {mark + 300, 300}) {
    step.run(stream,
             [&](ec::graph::recorder& g) { ec::launch(g, h, sum(300), in, out.data(), 300); });
    CHECK(result() == expected);
    sum.wait();
  }
  CHECK(step.statistics().builds == 1);

  cudaGraph_t captured = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ec::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ec::launch(stream, h, sum(301), in, out.data(), 301);
  ec::check(cudaStreamEndCapture(stream, &captured));
  ec::check(cudaGraphInstantiate(&runnable, captured));
  ec::check(cudaGraphLaunch(runnable, stream));
  CHECK(result() == 301);
  ec::check(cudaGraphExecDestroy(runnable));
  ec::check(cudaGraphDestroy(captured));
}

TEST_CASE_METHOD(serving_on_gpu, "a resident grid suits the code that it runs", "[gpu]") {
  need_gpu(9);
  constexpr int n = 6'000'000;
  const auto config =
      ec::make_config(ec::block_dims<128>() & ec::cover(n).resident(), {.cooperative = true});
  ec::grid_value<int> total;
  for (const int modulus : {2, 3, 4, 5}) {
    const jit::kernel_template meet =
        program.kernel_template("meet").with_fallback(meet_any{modulus});
    while (meet.statistics().specialized == 0) {
      ec::launch(nullptr, config, meet(modulus), total, n);
      REQUIRE(total.get(nullptr) == n / 2 * (modulus - 1));
    }
    CHECK(meet.statistics().fallbacks > 0);
  }
}
