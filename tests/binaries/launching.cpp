// A program whose libraries each hold a copy of echelon. It exports its own, as do they.
#include <dlfcn.h>

#include <echelon/grid_value.hpp>

#include "support/files.hpp"
#include "support/model_driver.hpp"
#include "support/test.hpp"

namespace {

constexpr auto one = ec::grid_dims(1) & ec::block_dims<1>();

class library {
 public:
  library(const std::string& name, int scope)
      : file_(fs::canonical("/proc/self/exe").replace_filename("lib" + name + ".so")),
        handle_(dlopen(file_.c_str(), RTLD_NOW | scope)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }

  template <class T>
  void call(const char* name, T* argument) const {
    reinterpret_cast<void (*)(T*)>(dlsym(handle_, name))(argument);
  }

  [[nodiscard]] auto kernel() const {
    void (*found)(int*) = nullptr;
    call("give_kernel", &found);
    return found;
  }

  /// Whether it is gone afterwards.
  bool unload() {
    dlclose(handle_);
    return dlopen(file_.c_str(), RTLD_NOW | RTLD_NOLOAD) == nullptr;
  }

 private:
  fs::path file_;
  void* handle_;
};

/// As if the program were linked to them, each with the value that its kernels write.
const auto& linked() {
  static const std::vector<std::pair<library, int>> all{{{"first", RTLD_GLOBAL}, 100},
                                                        {{"second", RTLD_GLOBAL}, 100},
                                                        {{"shared_runtime", RTLD_GLOBAL}, 200}};
  return all;
}

int result_of(const auto& launch) {
  const device_array<int> out(1);
  launch(out.data());
  return out.to_host()[0];
}

int result_of(const library& from, const char* function) {
  return result_of([&](int* out) { from.call(function, out); });
}

int result_of_its_kernel(const library& from) {
  return result_of([&](int* out) { ec::launch(nullptr, one, from.kernel(), out); });
}

}  // namespace

TEST_CASE("each library runs its own kernels, and the program runs them too", "[gpu]") {
  need_gpu();
  for (int round = 1; round <= 2; ++round) {
    for (const auto& [each, value] : linked()) {
      CHECK(result_of(each, "launch_function") == value);
      CHECK(result_of(each, "launch_functor") == value + round);
      CHECK(result_of_its_kernel(each) == value);
    }
  }
}

TEST_CASE("each library adds its own kernel to the program's graph", "[gpu]") {
  need_gpu();
  const device_array<int> out(3);
  ec::graph step;
  for (std::size_t first = 0; first < 3; ++first) {
    step.run(nullptr, [&](ec::graph::recorder& g) {
      for (std::size_t at = 0; at < 3; ++at) {
        void* const arguments[] = {&g, out.data() + (first + at) % 3};
        linked()[at].first.call("record_function", arguments);
      }
    });
    CHECK(out.to_host()[(first + 2) % 3] == 200);
    CHECK(out.to_host()[first] == 100);
  }
  CHECK(step.statistics().builds == 1);
}

// GCC keeps the first library that defines one of CCCL's inline variables loaded. In the tests of
// plugins, that is one of the linked ones.
TEST_CASE("a plugin's kernels run after another plugin was unloaded", "[gpu]") {
  need_gpu();
  linked();
  for (int round = 0; round < 3; ++round) {
    for (const auto& [name, value] :
         {std::pair("open_plugin", 100), {"hidden_plugin", 200}, {"sealed_plugin", 100}}) {
      CAPTURE(round, name);
      library plugin(name, RTLD_LOCAL);
      CHECK(result_of(plugin, "launch_function") == value);
      CHECK(result_of(plugin, "launch_functor") == value + 1);
      CHECK(result_of_its_kernel(plugin) == value);
      CHECK(result_of(plugin, "run_own_graph") == value);
      CHECK(plugin.unload());
    }
  }
}

TEST_CASE("a library's check clears the error of its own runtime", "[gpu]") {
  need_gpu();
  for (const auto& [each, value] : linked()) {
    int still_there = -1;
    CHECK_THROWS_AS(each.call("fail_a_call", &still_there), ec::cuda_error);
    CHECK(still_there == 0);
  }
}

TEST_CASE("a library's errors are caught by the program") {
  int out = 0;
  for (const auto& [each, value] : linked()) {
    CHECK_THROWS_AS(each.call("launch_too_many", &out), ec::launch_error);
    CHECK_THROWS_AS(each.call("fail_a_call", &out), ec::cuda_error);
  }
  library sealed("sealed_plugin", RTLD_LOCAL);
  CHECK_THROWS_AS(sealed.call("launch_too_many", &out), ec::launch_error);
  sealed.unload();  // another test needs it fresh
}

TEST_CASE("a kernel is asked of the runtime in the binary that holds it") {
  if (common::gpu_generation() != 0) SKIP("the real driver is tested instead");
  model_driver model;
  model.separate_runtimes = true;
  int* const out = nullptr;
  for (int round = 0; round < 2; ++round) {
    for (const auto& [each, value] : linked()) {
      each.call("launch_function", out);
      each.call("launch_functor", out);
      ec::launch(nullptr, one, each.kernel(), out);
    }
    ec::launch(nullptr, one, model_kernel<0>);
    CHECK(model.kernel_lookups == 10);
  }
  CHECK(model.launches.size() == 20);

  // The C library has no runtime to ask.
  CHECK_THROWS_WITH(
      ec::launch(nullptr, one, reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "abort"))),
      says("no CUDA runtime", "shared CUDA runtime"));
}

TEST_CASE("a plugin can be unloaded, and nothing known of its kernels is used again") {
  if (common::gpu_generation() != 0) SKIP("the real driver is tested instead");
  model_driver model;
  model.separate_runtimes = true;
  linked();
  int* const out = nullptr;
  for (const char* name : {"open_plugin", "open_plugin", "hidden_plugin", "hidden_plugin"}) {
    model.kernel_lookups = 0;
    library plugin(name, RTLD_LOCAL);
    plugin.call("launch_functor", out);
    for (int warm = 0; warm < 2; ++warm) ec::launch(nullptr, one, plugin.kernel(), out);
    CHECK(model.kernel_lookups == 2);
    CHECK(plugin.unload());
  }
}

TEST_CASE("a library takes the program's grid value and condition", "[gpu]") {
  need_gpu();
  ec::grid_value<int> sum;
  for (const char* name : {"first", "sealed_plugin"}) {
    const library other(name, RTLD_LOCAL);
    const device_array<int> count(1);
    ec::graph().run(nullptr, [&](ec::graph::recorder& g) {
      ec::condition more = g.condition(true);
      g.repeat_while(more, [&](ec::graph::recorder& body) {
        void* const given[] = {&body, count.data(), &sum, &more};
        other.call("record_turn", given);
      });
    });
    CHECK(sum.get(nullptr) == 103);
  }
}
