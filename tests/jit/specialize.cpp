#include "support/jit.hpp"
#include "support/model_driver.hpp"

namespace shapes {
enum class mode : std::uint8_t { sum, most = 200 };
struct range {
  int first;
  float weight;
};
struct swapped {
  int first;
  float weight;
};
struct longer {
  int first;
};
struct host_only {};
}  // namespace shapes

struct table {
  int values[500];
};

namespace {

constexpr auto source = R"(
#include <echelon/hierarchy.hpp>
namespace ec = echelon;
namespace shapes {
enum class mode : unsigned char { sum, most = 200 };
struct range { int first; float weight; };
struct swapped { float weight; int first; };
struct longer { int first, second; };

template <class T, long Low, bool Flag, mode Mode>
struct constants {
  template <class H>
  __device__ void operator()(H) const {
    static_assert(sizeof(T) == 2 && Low == -9223372036854775807 - 1 && Flag && Mode == mode::most);
  }
};
}
struct table { int values[500]; };
struct bounded_lookup {
  static constexpr int min_blocks_per_multiprocessor = 3;
  __device__ void operator()(ec::any_hierarchy auto h, const table& from, int* out) const {
    out[h.rank()] = from.values[h.rank()];
  }
};
struct probe {
  template <class H, class... Args>
  __device__ void operator()(H h, int* out, Args...) const {
    static_assert(H::static_count(ec::thread, ec::block) % 32 == 0, "probe needs whole warps");
    static_assert(H::static_count(ec::thread, ec::grid) == ec::dynamic);
    constexpr int threads = H::static_count(ec::thread, ec::cluster);
    *out = 1000000 + threads;
  }
};)";

int* const out = nullptr;

}  // namespace

TEST_CASE_METHOD(fresh_cache, "run-time extents are constants in the kernel, with launch bounds") {
  const auto probe = jit::program(source, {.ptxas_options = {"-v"}}).specialize("probe");
  const std::uint64_t before = builds();
  const jit::object_code code = probe.compile(ec::block_dims(32, 3) & ec::cluster_dims(2), out);
  CHECK_THAT(code.log(), says("probe_specialized"));
  CHECK(code.bytes().find("\x00\x43\x0f\x00", 0, 4) != std::string::npos);  // 1000192
  CHECK(
      probe.compile(ec::block_dims(32, 3) & ec::cluster_dims(2) & ec::grid_dims(9), out).bytes() ==
      code.bytes());
  CHECK(builds() == before + 1);
  CHECK(probe.compile(ec::block_dims(64), out).bytes().find("\x80\x42\x0f\x00", 0, 4) !=
        std::string::npos);  // 1000064
  CHECK_THROWS_WITH(probe.compile(ec::block_dims(48), out),
                    says("probe needs whole warps", "block of 48x1x1"));
}

TEST_CASE_METHOD(fresh_cache, "a specialisation reads a table in place, under both its bounds") {
  const jit::program program(source, {.ptxas_options = {"-v"}});
  const auto lookup = program.specialize("bounded_lookup");
  CHECK_THAT(lookup.compile(ec::block_dims(256), table{}, out).log(), says(" 0 bytes stack frame"));
  // Three blocks of 1024 are more than a multiprocessor holds, and ptxas says so.
  CHECK_THAT(lookup.compile(ec::block_dims(1024), table{}, out).log(), says("minnctapersm"));
}

TEST_CASE_METHOD(fresh_cache, "NVRTC tells which types can stay in parameter space") {
  const jit::program program(R"(#include "argument_types.cuh")",
                             {.include_path = {SOURCE_DIR "/tests/launch"}});
  CHECK_NOTHROW(program.compile(jit::code_type::ptx));
}

TEST_CASE_METHOD(fresh_cache, "template arguments are types, integers, bools and enums") {
  const jit::program program(source);
  const auto compile = [&](bool flag) {
    program.specialize("shapes::constants", jit::type<short>, LONG_MIN, flag, shapes::mode::most)
        .compile(ec::block_dims(1));
  };
  CHECK_NOTHROW(compile(true));
  CHECK_THROWS_WITH(compile(false), says("static assertion failed"));
  CHECK_THROWS_WITH(
      program.specialize("shapes::constants", jit::type<short>, ULONG_MAX, true, shapes::mode::most)
          .compile(ec::block_dims(1)),
      says("narrowing"));
}

TEST_CASE_METHOD(fresh_cache, "the host's int64_t and uint64_t are the source's") {
  const jit::program program(R"(#include <cstdint>
    #include <type_traits>
    template <class T> constexpr bool is_fixed = std::is_same_v<T, int64_t> || std::is_same_v<T, uint64_t>;
    template <class T> __global__ void k(T*) { static_assert(is_fixed<T>); }
    template <class T> struct named { __device__ void operator()(auto, const T*) const { static_assert(is_fixed<T>); } };
    struct deduced { template <class T> __device__ void operator()(auto, T*, T) const { static_assert(is_fixed<T>); } };
    struct sized { __device__ void operator()(auto, size_t*, long*) const {} };
    struct mixed { __device__ void operator()(auto, int64_t*, size_t*, uint64_t*, auto) const {} };)");
  const auto each = [&]<class T>(T* none) {
    CHECK_NOTHROW(program.kernel<void(T*)>("k<" + jit::type_name<T>() + '>'));
    CHECK_NOTHROW(program.specialize("named", jit::type<T>).compile(ec::block_dims(1), none));
    CHECK_NOTHROW(program.specialize("deduced").compile(ec::block_dims(1), none, T{}));
  };
  each(static_cast<std::int64_t*>(nullptr));
  each(static_cast<std::uint64_t*>(nullptr));
  CHECK_NOTHROW(program.specialize("sized").compile(
      ec::block_dims(1), static_cast<std::size_t*>(nullptr), static_cast<long*>(nullptr)));
  std::size_t* const sizes = nullptr;
  CHECK_NOTHROW(program.specialize("mixed").compile(
      ec::block_dims(1), static_cast<std::int64_t*>(nullptr), sizes, sizes, 1L));
  CHECK(jit::type_name<std::pair<long, long double>>() == "std::pair<long long, long double>");
}

TEST_CASE_METHOD(fresh_cache, "host and device must agree on each argument's type") {
  const auto probe = jit::program(source).specialize("probe");
  const auto compile = [&](auto... args) { probe.compile(ec::block_dims(32), out, args...); };
  CHECK_NOTHROW(compile(shapes::range{}, ec::local_accessor<shapes::range, 4>{},
                        jit::local("u2", {2, 2}), dim3()));
  CHECK_THROWS_WITH(compile(shapes::swapped{}),
                    says("disagree on the layout of shapes::swapped", "argument 2"));
  CHECK_THROWS_WITH(compile(static_cast<const shapes::longer*>(nullptr)),
                    says("layout of shapes::longer", "4 bytes"));
  CHECK_THROWS_WITH(compile(shapes::host_only{}),
                    says("argument 2, which the source must declare", "host_only"));
  struct inside {};
  CHECK_THROWS_WITH(compile(inside{}), says("has no name that a source could use"));
  CHECK_THROWS_WITH(compile([] {}), says("has no name that a source could use"));
}

TEST_CASE_METHOD(fresh_cache,
                 "an impossible shape or name is refused before anything is compiled") {
  const jit::program program(source, {.arch = "sm_80"});
  const auto probe = program.specialize("::probe");
  const std::uint64_t before = builds();
  CHECK_THROWS_WITH(probe.compile(ec::block_dims(64, 32), out), says("2048", "1024"));
  CHECK_THROWS_WITH(probe.compile(ec::block_dims(0), out), says("is 0"));
  CHECK_THROWS_WITH(probe.compile(ec::block_dims(32) & ec::cluster_dims(2), out),
                    says("cluster needs sm_90"));
  for (const char* name : {"", "probe<int>", "a:b", "a::", "probe{}); evil(", "1st"}) {
    CHECK_THROWS_WITH(program.specialize(name), says("identifiers joined by ::"));
  }
  CHECK_THROWS_WITH(jit::program(source, {.standard = "c++17"})
                        .specialize("probe")
                        .compile(ec::block_dims(32), out),
                    says("must be c++20"));
  CHECK(builds() == before);
}

TEST_CASE_METHOD(fresh_cache, "shapes that share a precompiled header still see an edit") {
  const auto code = [&](int threads) {
    const jit::program program("#include <put.h>", {.include_path = {path}});
    return program.specialize("put").compile(ec::block_dims(threads), out);
  };
  for (const std::string value : {"AAAA", "BBBB"}) {
    save(path / "put.h",
         "struct put { __device__ void operator()(auto, int* out) { *out = '" + value + "'; } };");
    for (const int threads : {1, 2}) CHECK(code(threads).bytes().find(value) != std::string::npos);
  }
  forget_memory();
  CHECK(code(2).from_cache());
}

TEST_CASE_METHOD(fresh_cache, "a specialisation launches, and answers questions, like any kernel") {
  model_driver model;
  model.parameter_sizes = {4, 8};
  const auto probe = jit::program(source).specialize("probe");
  const std::uint64_t before = builds();
  ec::prepare(nullptr, ec::block_dims(256), probe, out);
  CHECK(ec::occupancy(nullptr, ec::block_dims(256), probe, out).blocks_per_multiprocessor == 8);
  ec::launch(nullptr, ec::fill_device(nullptr, ec::block_dims(256), probe, out), probe, out);
  CHECK(builds() == before + 1);
  CHECK(model.launches.at(0).config.gridDimX == 8 * model_driver::multiprocessors);
  CHECK(model.launches.at(0).config.blockDimX == 256);
}

TEST_CASE_METHOD(fresh_cache,
                 "the host learns the size of shared_storage, however the code is made") {
  static constexpr auto stored = R"(
#include <echelon/hierarchy.hpp>
struct keeps {
  template <class H>
  struct shared_storage { int cells[H::static_count(echelon::thread, echelon::block)][100]; };
  __device__ void operator()(auto, auto& own, int* out) const { *out = own.cells[1][2]; }
};)";
  model_driver model;
  model.parameter_sizes = {4, 8};
  const auto reserved = [&](const jit::program_options& options, int threads) {
    const auto h = ec::grid_dims(1) & ec::block_dims(threads);
    ec::launch(nullptr, ec::make_config(h, {.shared_bytes = 1}),
               jit::program(stored, options).specialize("keeps"), out);
    return model.launches.back().config.sharedMemBytes;
  };
  for (int run = 0; run < 2; ++run) {
    forget_memory();
    CHECK(reserved({}, 3) == 1216);
    CHECK(reserved({}, 256) == 102416);
    CHECK(reserved({.link_time_optimization = true}, 3) == 1216);
    CHECK(reserved({.relocatable_device_code = true}, 3) == 1216);
    CHECK_THROWS_WITH(reserved({}, 1000), says("400000 for its shared_storage", "232448"));
  }
}

TEST_CASE_METHOD(fresh_cache, "a specialisation's run-time block gets the static collectives") {
  constexpr auto sums = R"(
#include <echelon/collectives.hpp>
struct sum {
  __device__ void operator()(auto h, int* out) const {
    h.sync(echelon::warps<2>);
    *out = echelon::exclusive_scan(h, echelon::cluster, echelon::reduce(h, echelon::block, 1.F * *out));
  }
};)";
  for (const char* arch : {"sm_80", "sm_90"}) {
    const jit::program program(sums, {.arch = arch, .ptxas_options = {"-v"}});
    const std::string log(program.specialize("sum").compile(ec::block_dims(128), out).log());
    CAPTURE(log);
    // A run-time block would need room for 1024 threads.
    const std::size_t end = log.find(" bytes smem");
    CHECK(std::stoi(log.substr(log.rfind(' ', end - 1))) < 1024);
  }
}
