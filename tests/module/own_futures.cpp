// An importer that also includes, and uses, the standard headers behind echelon's futures.
#include <chrono>
#include <condition_variable>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#ifdef ECHELON_IMPORT
import echelon.jit;
#else
#include <echelon/jit.hpp>
#endif

namespace {

bool is_broken(std::future<int> future) {
  try {
    future.get();
    return false;
  } catch (const std::future_error& failure) {
    return failure.code() == std::future_errc::broken_promise;
  }
}

}  // namespace

void use_the_futures(const echelon::jit::program& program, float* x) {
  const auto h = echelon::grid_dims(1) & echelon::block_dims<32>();
  echelon::launch(nullptr, h, program.kernel_async<void(float*)>("k").get(), x);
  echelon::launch(nullptr, h, program.specialize("f").compile_async(h, x).get().kernel("k"), x);
}

int main() try {
  using namespace std::chrono_literals;
  const echelon::jit::program program("__global__ void k() {}",
                                      {.arch = "sm_90", .no_cache = true});
  std::packaged_task<std::string()> task([&] {
    try {
      program.kernel_async("absent").get();
      return std::string();
    } catch (const echelon::error& failure) {
      return std::string(failure.what());
    }
  });
  std::future<std::string> failure = task.get_future();
  const std::jthread thread(std::move(task));
  const bool is_right = failure.wait_for(60s) == std::future_status::ready &&
                        failure.get().find("absent") != std::string::npos &&
                        std::async([] { return 2; }).get() == 2;
  auto never_kept = std::promise<int>().get_future();
  return is_right && is_broken(std::move(never_kept)) ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}
