// The host's side of grid values, on the model of a driver.
#include <cstring>
#include <echelon/grid_value.hpp>
#include <optional>

#include "driver/driver.hpp"
#define TEST_INTERNALS
#include "graph/with_graph.hpp"

namespace {

using reducer = ec::grid_reducer<float>;
using result = ec::grid_result<float>;
using ec::detail::grid_link;

struct first_of {
  float operator()(float left, float) const { return left; }
};

/// The model's device memory is the host's, so that a test can stand in for a kernel.
struct with_memory : with_graph {
  static inline with_memory* self = nullptr;
  static inline ec::detail::driver_api plain;
  ec::detail::driver_api api = plain = ec::detail::driver();
  std::list<std::vector<std::byte>> allocations;
  int freed = 0;

  with_memory() {
    self = this;
    model.parameter_sizes = {sizeof(grid_link)};
    api.allocate = [](CUdeviceptr* address, std::size_t bytes) {
      if (bytes == 1) return plain.allocate(address, bytes);
      self->model.device_memory.emplace_back(self->allocations.emplace_back(bytes, std::byte{9}));
      *address = reinterpret_cast<CUdeviceptr>(self->allocations.back().data());
      return CUDA_SUCCESS;
    };
    api.deallocate = [](CUdeviceptr) { return ++self->freed, CUDA_SUCCESS; };
    api.fill = [](CUdeviceptr to, unsigned char value, std::size_t bytes, CUstream) {
      std::memset(reinterpret_cast<void*>(to), value, bytes);  // NOLINT(performance-no-int-to-ptr)
      return CUDA_SUCCESS;
    };
    ec::detail::active_driver = &api;
  }

  static auto write(const auto& to, ec::grid_value<float>& value, int blocks = 2) {
    return ec::launch(to, ec::grid_dims(blocks) & ec::block_dims<32>(), model_kernel<710, reducer>,
                      value);
  }

  static auto read(const auto& to, const ec::grid_value<float>& value) {
    return ec::launch(to, pair, model_kernel<711, result>, value.result());
  }

  [[nodiscard]] grid_link last_link() const {
    grid_link link{};
    std::memcpy(static_cast<void*>(&link), model.launches.back().arguments.at(0).data(),
                sizeof link);
    return link;
  }

  /// As the last launch's blocks would.
  auto& leave(const std::vector<float>& totals) const {
    auto& all = *static_cast<ec::detail::grid_totals<1>*>(last_link().memory);
    all.status.count = static_cast<unsigned>(totals.size());
    std::memcpy(all.at, totals.data(), totals.size() * sizeof(float));
    return all.status;
  }
};

}  // namespace

TEST_CASE_METHOD(with_memory, "a grid value allocates only for its first and for a larger grid") {
  std::optional<ec::grid_value<float>> sum(std::in_place);
  CHECK(allocations.empty());
  for (const int blocks : {2, 8192, 7}) write(nullptr, *sum, blocks);
  const grid_link small = last_link();
  CHECK(allocations.size() == 2);
  write(nullptr, *sum, 3'000'000);
  CHECK(last_link().memory == small.memory);
  CHECK(last_link().partials == allocations.back().data());
  CHECK(allocations.back().size() >= 3'000'000 * sizeof(float));
  CHECK(freed == 0);
  sum.reset();
  CHECK(freed == 3);
}

TEST_CASE_METHOD(with_memory, "the host combines the blocks' totals as a warp does") {
  ec::grid_value<float> sum;
  write(nullptr, sum);
  for (const std::size_t count : {1U, 5U, 129U, 256U}) {
    std::vector<float> totals = common::sample<float>(count, 100'000);
    for (float& each : totals) each = each / 7 - 5000;
    leave(totals);
    std::vector<float> lanes(32);
    for (std::size_t at = 0; at < count; ++at) lanes[at / 4 % 32] += totals[at];
    for (std::size_t size = 16; size > 0; size /= 2) {
      for (std::size_t at = 0; at < size; ++at) lanes[at] = lanes[2 * at] + lanes[2 * at + 1];
    }
    CHECK(sum.get(nullptr) == lanes[0]);
  }
  leave({1}).absent = 1;
  CHECK_THROWS_WITH(sum.get(nullptr), says("only some blocks"));
}

TEST_CASE_METHOD(with_memory, "an empty grid leaves a grid value's identity, or is refused") {
  ec::grid_value<float> sum;
  write(nullptr, sum);
  leave({5});
  write(nullptr, sum, 0);
  CHECK(sum.get(nullptr) == 0);
  leave({5});
  step.run(nullptr, [&](recorder& g) { write(g, sum, 0), read(g, sum); });
  CHECK(sum.get(nullptr) == 0);

  const auto none = ec::block_dims<32>() & ec::cover(0).resident();
  ec::grid_value<float, first_of> first;
  leave({5});
  CHECK_THROWS_WITH(
      ec::launch(nullptr, none, model_kernel<712, reducer, ec::grid_reducer<float, first_of>>, sum,
                 first),
      says("empty grid", "no identity"));
  CHECK(sum.get(nullptr) == 5);
  CHECK_THROWS_WITH(
      ec::add_kernel_node(step.native_handle(), {}, none, model_kernel<710, reducer>, sum),
      says("would keep its last total"));
}

TEST_CASE_METHOD(with_memory, "a misuse of a grid value is refused by name") {
  ec::grid_value<float> sum;
  CHECK_THROWS_WITH(read(nullptr, sum), says("cannot launch blur", "nothing has written"));
  CHECK_THROWS_WITH(sum.get(nullptr), says("nothing has written"));
  write(model_driver::stream_on(0), sum);
  CHECK_THROWS_WITH(sum.get(nullptr), says("nothing has written"));
  CHECK_THROWS_WITH(
      ec::launch(nullptr, pair, model_kernel<713, result, reducer>, sum.result(), sum),
      says("own result"));
  CHECK_THROWS_WITH(ec::launch(nullptr, pair, model_kernel<714, reducer, reducer>, sum, sum),
                    says("twice"));
  CHECK_THROWS_WITH(ec::launch(nullptr, ec::grid_dims(1 << 20, 1 << 12) & ec::block_dims<32>(),
                               model_kernel<710, reducer>, sum),
                    says("4294967296 blocks"));
  CHECK_THROWS_WITH(write(model_driver::stream_on(1), sum), says("another device", "device 1"));
  CHECK_THROWS_WITH(read(model_driver::stream_on(1), sum), says("another device"));
  CHECK_THROWS_WITH(sum.get(model_driver::stream_on(1)), says("another device"));
  CHECK_THROWS_WITH(step.run(nullptr, [&](recorder&) { static_cast<void>(sum.get(nullptr)); }),
                    says("within a graph's body"));

  const ec::grid_value<float> taken = std::move(sum);
  // NOLINTBEGIN(*-use-after-move, *.Move): that is the misuse
  CHECK_THROWS_WITH(write(nullptr, sum), says("moved from"));
  CHECK_THROWS_WITH(sum.get(nullptr), says("moved from"));
  // NOLINTEND(*-use-after-move, *.Move)
  ++model.resets;
  model.device_memory.clear();
  CHECK_THROWS_WITH(read(nullptr, taken), says("reset of the device"));
  CHECK(model.launches.size() == 1);
}

TEST_CASE_METHOD(with_memory, "a graph keeps a grid value's memory, and needs no update for it") {
  std::optional<ec::grid_value<float>> sum(std::in_place);
  for (int round = 0; round < 3; ++round)
    step.run(nullptr, [&](recorder& g) { write(g, *sum), read(g, *sum); });
  CHECK(counts() == std::pair(1, 0));
  sum.reset();
  CHECK(freed == 0);
  step = {};
  sum.emplace();
  sum.reset();
  CHECK(freed == 2);
}

TEST_CASE_METHOD(with_memory, "steps side by side may read a grid value, but not write it") {
  ec::grid_value<float> sum;
  ec::grid_value<float> other;
  const auto races = [&](const auto& body) {
    try {
      step.run(nullptr, body);
      return false;
    } catch (const ec::launch_error& refusal) {
      CHECK_THAT(refusal.what(), says("may run at once"));
      return true;
    }
  };
  CHECK(races([&](recorder& g) { write(g, sum), write(g.after(), sum); }));
  CHECK(races([&](recorder& g) { write(g, sum, 0), read(g.after(), sum); }));
  CHECK_FALSE(races([&](recorder& g) { write(g, sum), write(g.after(), other); }));
  for (const bool joins : {true, true, false}) {
    CHECK(joins != races([&](recorder& g) {
            const auto first = write(g, sum);
            const auto left = read(g, sum);
            const auto right = g.after(first).when(g.condition(true), [&](recorder& body) {
              read(body, sum), read(body.after(), sum);
            });
            write(joins ? g.after(left, right) : g.after(left), sum);
          }));
  }
  CHECK_FALSE(races([&](recorder& g) {
    write(g, sum);
    CHECK_THROWS(
        ec::launch(g, ec::grid_dims(1) & ec::block_dims(2000), model_kernel<710, reducer>, sum));
    write(g.after(), other);
  }));
}

TEST_CASE_METHOD(with_memory, "a kernel learns whether its launch is cooperative") {
  ec::grid_value<float> sum;
  write(nullptr, sum);
  CHECK(last_link().use == ec::detail::grid_use::writes);
  ec::launch(nullptr, ec::make_config(pair, {.cooperative = true}), model_kernel<710, reducer>,
             sum);
  CHECK(last_link().use == ec::detail::grid_use::cooperates);
}
