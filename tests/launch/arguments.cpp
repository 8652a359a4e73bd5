// The bytes that a kernel gets for each kind of argument, seen through a model of the driver.
#include <cstring>

#include "support/buffer.hpp"
#include "support/model_driver.hpp"
#include "support/test.hpp"

namespace {

constexpr auto small = ec::grid_dims<2>() & ec::block_dims<32>();

template <class T>
T argument(const model_driver& model, std::size_t index) {
  T value;
  std::memcpy(static_cast<void*>(&value), model.launches.back().arguments.at(index).data(),
              sizeof value);
  return value;
}

struct state {
  int* data;
  int count;
};

/// Converts to a pointer by itself, but its `to_kernel_argument` takes another one.
struct two_faced {
  int cells[2];
  operator int*() { return cells; }
  friend int* to_kernel_argument(CUstream, two_faced& from) { return &from.cells[1]; }
};

/// Its kernel form tells whether the launch was made while that lived.
struct watched {
  const model_driver* model;
  std::size_t* launches_seen;

  struct guard {
    const watched* from;
    ~guard() { *from->launches_seen = from->model->launches.size(); }
    operator long() const { return 7; }
  };
  friend guard to_kernel_argument(CUstream, const watched& from) { return {&from}; }
};

struct doubled {
  int value;
  friend doubled to_kernel_argument(CUstream, doubled from) { return {2 * from.value}; }
};

}  // namespace

TEST_CASE("arguments convert to the parameters, and accessors are placed after shared_bytes") {
  model_driver model;
  model.parameter_sizes = {4, 8, 4, 8};
  using fixed = ec::local_accessor<char, 3>;
  using sized = ec::local_accessor<double, ec::dynamic>;
  ec::launch(nullptr, ec::make_config(small, {.shared_bytes = 10}),
             model_kernel<2, float, long, fixed, sized>, short{3}, 'a', {}, ec::local<double>(4));
  CHECK(argument<float>(model, 0) == 3.0F);
  CHECK(argument<long>(model, 1) == 'a');
  CHECK(argument<unsigned>(model, 2) == 16);
  CHECK(model.launches.back().config.sharedMemBytes == 32 + 4 * 8);
}

TEST_CASE("a function whose first parameter is a hierarchy gets the launch's") {
  model_driver model;
  model.parameter_sizes = {8};
  using shape = decltype(ec::grid_dims(1) & ec::block_dims(1));
  ec::launch(nullptr, ec::block_dims<64>() & ec::cover(130), model_kernel<3, shape>);
  CHECK(argument<shape>(model, 0) == (ec::grid_dims(3) & ec::block_dims(64)));
}

TEST_CASE("a reference parameter gets the address, as with chevrons") {
  model_driver model;
  model.parameter_sizes = {8, 8};
  state first{};
  const int second = 0;
  ec::launch(nullptr, small, model_kernel<200, state&, const int&>, first, second);
  CHECK(argument<const void*>(model, 0) == &first);
  CHECK(argument<const void*>(model, 1) == &second);
}

TEST_CASE("to_kernel_argument gives the kernel its argument, and is told the stream") {
  model_driver model;
  model.parameter_sizes = {8, 8, 8};
  int cells[2] = {};
  user::buffer out(&cells[0]);
  const user::buffer in(&cells[1]);
  CUstream stream = model_driver::stream_on(1);
  constexpr auto kernel = model_kernel<201, int*, const int*, double>;
  ec::launch(stream, small, kernel, out, in, 3);
  CHECK(argument<int*>(model, 0) == &cells[0]);
  CHECK(argument<int*>(model, 1) == &cells[1]);
  CHECK(argument<double>(model, 2) == 3);
  CHECK(in.asked_on == std::vector{stream});

  ec::prepare(nullptr, small, kernel, out, in, 3);
  CHECK(ec::inspect(nullptr, small, kernel, out, in, 3).registers == 32);
  CHECK(ec::fill_device(nullptr, small.level(ec::block), kernel, out, in, 3).count(ec::block) ==
        4224);
  CHECK(in.asked_on.back() == CU_STREAM_LEGACY);
}

TEST_CASE(
    "to_kernel_argument comes before a conversion, once, and its result outlives the launch") {
  model_driver model;
  model.parameter_sizes = {8, 8, 4};
  two_faced both{};
  std::size_t seen = 0;
  ec::launch(nullptr, small, model_kernel<202, int*, long, doubled>, both, watched{&model, &seen},
             doubled{4});
  CHECK(argument<int*>(model, 0) == &both.cells[1]);
  CHECK(argument<long>(model, 1) == 7);
  CHECK(argument<int>(model, 2) == 8);
  CHECK(seen == 1);
}

TEST_CASE("a stream may be written as 0 or in braces, but as no other number") {
  const model_driver model;
  ec::launch(0, small, model_kernel<203>);
  ec::launch({}, small, model_kernel<203>);
  CHECK_THROWS_WITH(ec::launch(5, small, model_kernel<203>), says("a stream", "is 5"));
  REQUIRE(model.launches.size() == 2);
  CHECK(model.launches[0].config.hStream == CU_STREAM_LEGACY);
}
