// How the tunings of several threads share a GPU.
#include <catch2/catch_test_macros.hpp>
#include <future>
#include <optional>

#include "jit/tune/gpu_turn.hpp"

using echelon::detail::gpu_turn;
using namespace std::chrono_literals;

namespace {

std::future<void> turn_on_another_thread(int device, std::chrono::seconds patience) {
  return std::async(std::launch::async, [=] { const gpu_turn turn(device, patience); });
}

bool is_done(const std::future<void>& future, std::chrono::milliseconds within) {
  return future.wait_for(within) == std::future_status::ready;
}

}  // namespace

TEST_CASE("a turn holds up other threads on its device alone, and none of its own thread's") {
  std::optional<gpu_turn> own(std::in_place, 0, 1h);
  const std::future<void> same = turn_on_another_thread(0, 1h);
  CHECK(is_done(turn_on_another_thread(1, 1h), 60s));
  CHECK(!is_done(same, 100ms));
  std::ignore = gpu_turn(0, 1h);
  CHECK(!is_done(same, 100ms));
  own.reset();
  CHECK(is_done(same, 60s));
}

TEST_CASE("a thread that waits for another's tuning loses its turn, once") {
  const gpu_turn own(0, 1h);
  CHECK(is_done(turn_on_another_thread(0, 1s), 60s));
  CHECK(is_done(turn_on_another_thread(0, 1h), 60s));
}
