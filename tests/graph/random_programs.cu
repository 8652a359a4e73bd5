// Programs that change at random between runs, through a graph and on a stream.
#include <array>
#include <bitset>
#include <random>

#include "graph/mixing.cuh"
#include "mixing_source.embedded.hpp"
#include "support/jit.hpp"

namespace {

using mixing::cells;
using mixing::mix;
using tile = ec::local_accessor<unsigned, ec::dynamic>;

__global__ void function(unsigned* out, const unsigned* in, unsigned value) {
  mix(out, in, value, 4);
}

__global__ void with_accessor(tile own, unsigned* out, const unsigned* in, unsigned value) {
  if (threadIdx.x == 0) own[own.size() - 1] = value;
  __syncthreads();
  mix(out, in, own[own.size() - 1], 5);
}

struct with_storage {
  char padded;
  unsigned value;

  struct shared_storage {
    unsigned values[15'000];
  };

  __device__ void operator()(auto h, shared_storage& own, unsigned* out, const unsigned* in) const {
    if (h.is_first(ec::thread, ec::block)) own.values[14'999] = value;
    h.sync(ec::block);
    mix(out, in, own.values[14'999], static_cast<unsigned>(padded));
  }
};

enum class kind : unsigned char {
  function,
  accessor,
  functor,
  storage,
  lambda,
  run_time,
  in_pairs,
  specialized,
  copy,
  fill,
  count
};

/// How a step runs.
enum class control : unsigned char { once, loop, branch, loop_of_branch, count };

/// Ends a loop after `turns`, and leaves its count ready for the next.
__global__ void count_turn(unsigned* count, unsigned turns, ec::condition more) {
  *count = (*count + 1) % turns;
  more.set(*count != 0);
}

__global__ void decide(bool taken, ec::condition branch) { branch.set(taken); }

constexpr unsigned lanes = 5;
constexpr std::size_t most_steps = 12;

struct step {
  kind kernel = kind::function;
  unsigned out = 0, in = 1, value = 0;
  unsigned grid = 2, cluster = 0, block = 32, shared = 0;
  bool captured = false, branches = false, cooperative = false, early = false;
  std::optional<int> priority, carveout;
  control flow = control::once;
  unsigned turns = 2;

  /// A branch is taken for an even number.
  [[nodiscard]] unsigned runs() const {
    const bool loops = flow == control::loop || flow == control::loop_of_branch;
    const bool is_taken = flow == control::once || flow == control::loop || turns % 2 == 0;
    return !is_taken ? 0 : loops ? turns : 1;
  }
};

struct kernels {
  jit::program program{mixing_source};
  jit::kernel<> run_time = program.kernel("mixing::at_run_time");
  jit::kernel<> in_pairs = program.kernel("mixing::in_pairs");
  jit::specialization specialized = program.specialize("mixing::functor");
};

template <class To, class Config>
std::conditional_t<std::is_pointer_v<To>, void, ec::graph::node> launch_lambda(
    const To& to, const Config& config, unsigned* out, const unsigned* in, unsigned value) {
  return ec::launch(to, config, [=] __device__(auto) { mix(out, in, value, 6); });
}

/// The same code serves a stream and a graph.
template <class To>
auto put(const To& to, const kernels& all, const step& s, unsigned* memory) {
  unsigned* out = memory + std::size_t{s.out} * cells;
  const unsigned* in = memory + std::size_t{s.in} * cells;
  const ec::launch_options options{.cooperative = s.cooperative,
                                   .priority = s.priority,
                                   .programmatic_dependency = s.early && !s.cooperative,
                                   .shared_bytes = s.shared,
                                   .shared_carveout = s.carveout};
  const auto plain = ec::make_config(ec::grid_dims(s.grid) & ec::block_dims(s.block), options);
  const auto clustered = ec::make_config(
      ec::grid_dims(s.grid) & ec::cluster_dims(s.cluster) & ec::block_dims(s.block), options);
  const auto either = [&](const auto&... rest) {
    return s.cluster == 0 ? ec::launch(to, plain, rest...) : ec::launch(to, clustered, rest...);
  };
  const auto with = [&](unsigned grid, unsigned block) {
    return ec::make_config(ec::grid_dims(grid) & ec::block_dims(block), options);
  };
  switch (s.kernel) {
    case kind::accessor: return either(with_accessor, tile(1 + s.shared / 4), out, in, s.value);
    case kind::functor: return either(mixing::functor{}, out, in, s.value);
    case kind::storage: return either(with_storage{7, s.value}, out, in);
    case kind::lambda: return launch_lambda(to, plain, out, in, s.value);
    case kind::run_time: return either(all.run_time, out, in, s.value);
    case kind::in_pairs:
      return ec::launch(to, with(2 * s.grid, s.block), all.in_pairs, out, in, s.value);
    case kind::specialized:
      return ec::launch(to, with(s.grid, std::min(s.block, 64U)), all.specialized, out, in,
                        s.value);
    default: return either(function, out, in, s.value);
  }
}

void put_on(cudaStream_t stream, const kernels& all, const step& s, unsigned* memory) {
  if (s.kernel == kind::fill)
    return ec::check(cudaMemsetAsync(memory + std::size_t{s.out} * cells,
                                     static_cast<int>(s.value % 256), std::size_t{s.grid} * s.block,
                                     stream));
  if (s.kernel != kind::copy) return put(stream, all, s, memory);
  ec::check(cudaMemcpyAsync(memory + std::size_t{s.out} * cells, memory + std::size_t{s.in} * cells,
                            std::size_t{s.grid} * s.block, cudaMemcpyDefault, stream));
}

ec::graph::node put_once(const ec::graph::position& at, const kernels& all, const step& s,
                         unsigned* memory) {
  unsigned* out = memory + std::size_t{s.out} * cells;
  const std::size_t count = std::size_t{s.grid} * s.block / sizeof *out;
  return s.captured               ? at.capture([&](cudaStream_t on) { put_on(on, all, s, memory); })
         : s.kernel == kind::copy ? at.copy(out, memory + std::size_t{s.in} * cells, count)
         : s.kernel == kind::fill ? at.fill(out, s.value % 256 * 0x01010101, count)
                                  : put(at, all, s, memory);
}

/// `at` is a position of `g`, and `count` the step's own counter.
ec::graph::node put_controlled(const ec::graph::recorder& g, const ec::graph::position& at,
                               const kernels& all, const step& s, unsigned* memory,
                               unsigned* count) {
  constexpr auto one = ec::grid_dims(1) & ec::block_dims<1>();
  if (s.flow == control::once) return put_once(at, all, s, memory);
  const ec::condition test = g.condition(true);
  if (s.flow == control::branch) {
    ec::launch(at, one, decide, s.turns % 2 == 0, test);
    return g.when(test, [&](ec::graph::recorder& body) { put_once(body, all, s, memory); });
  }
  return at.repeat_while(test, [&](ec::graph::recorder& body) {
    step inner = s;
    inner.flow = s.flow == control::loop ? control::once : control::branch;
    put_controlled(body, body, all, inner, memory, count);
    ec::launch(body.after(), one, count_turn, count, s.turns, test);
  });
}

/// Gives each step the dependencies that its lanes need, and no more where it `branches`.
void record(ec::graph::recorder& g, const kernels& all, const std::vector<step>& program,
            unsigned* memory, unsigned* counts) {
  std::vector<ec::graph::node> nodes;
  std::vector<std::bitset<most_steps>> done_by;  // each step, and all that precedes it
  for (const step& s : program) {
    std::vector<ec::graph::node> needed;
    std::bitset<most_steps> before;
    for (std::size_t at = nodes.size(); at-- > 0;) {
      const step& earlier = program[at];
      if (!before[at] && (earlier.out == s.out || earlier.out == s.in || earlier.in == s.out)) {
        needed.push_back(nodes[at]);
        before |= done_by[at];
      }
    }
    const bool in_line = !s.branches && !nodes.empty() && (before & ~done_by.back()).none();
    if (in_line) before = done_by.back();
    const ec::graph::position at = in_line ? g : g.after(needed);
    done_by.push_back(before.set(nodes.size()));
    nodes.push_back(put_controlled(g, at, all, s, memory, counts + nodes.size()));
  }
}

/// Returns whether the change must cost no build.
bool change(std::vector<step>& program, std::mt19937& random, bool has_bodies) {
  const auto below = [&](std::size_t limit) { return static_cast<unsigned>(random() % limit); };
  step& s = program[below(program.size())];
  const bool is_copy = s.kernel == kind::copy || s.kernel == kind::fill;
  switch (below(26)) {
    case 0: s.out = (s.in + 1 + below(lanes - 1)) % lanes; return false;
    case 1: s.in = (s.out + 1 + below(lanes - 1)) % lanes; return false;
    case 2: s.grid = below(3) * 3; return false;
    case 3: s.grid *= 1 + below(2), s.grid = s.grid > 12 ? 1 : s.grid; return !is_copy;
    case 4: s.block = 32U << below(4); return !is_copy && s.kernel != kind::specialized;
    case 5: s.shared = below(2) * below(80'000); return true;
    case 6: s.cluster = std::array{0U, 0U, 1U, 2U, 4U}.at(below(5)); return false;
    case 7:
    case 8: s.kernel = static_cast<kind>(below(static_cast<unsigned>(kind::count))); return false;
    case 9: s.captured = below(4) == 0; return false;
    case 10: s.branches = !s.branches; return false;
    case 11: s.cooperative = below(4) == 0; return false;
    case 12: s.early = below(3) == 0; return false;
    case 13:
      s.priority = below(3) == 0 ? std::optional<int>(0U - below(3)) : std::nullopt;
      return false;
    case 14:
      s.carveout = below(3) == 0 ? std::optional<int>(below(101)) : std::nullopt;
      return false;
    case 15: std::swap(s, program[below(program.size())]); return false;
    case 16:
      program.resize(below(4) == 0 ? 1 + below(most_steps) : program.size(), step(s));
      return false;
    case 17:
    case 18:
      s.flow = static_cast<control>(has_bodies ? below(static_cast<unsigned>(control::count)) : 0);
      return false;
    case 19: s.turns = 1 + below(4); return true;
    default: s.value = below(1000); return true;
  }
}

}  // namespace

TEST_CASE_METHOD(on_gpu, "random programs give through a graph what they give on a stream",
                 "[gpu]") {
  need_gpu(9);
  const kernels all;
  cudaStream_t stream = nullptr;
  ec::check(cudaStreamCreate(&stream));
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const std::vector<unsigned> start = common::sample<unsigned>(std::size_t{lanes} * cells, 999);
    const device_array<unsigned> expected(start);
    const device_array<unsigned> found(start);
    const device_array<unsigned> counts(most_steps);
    const bool has_bodies = seed % 2 == 1;
    std::vector<step> program(8);
    for (int first = 0; first < 60; ++first) change(program, random, has_bodies);
    ec::graph graph;
    for (int round = 0; round < 500; ++round) {
      CAPTURE(seed, round);
      bool updates = round != 0;
      for (auto changes = random() % 3; changes > 0; --changes)
        updates &= change(program, random, has_bodies);
      const std::size_t builds_before = graph.statistics().builds;
      graph.run(stream, [&](ec::graph::recorder& g) {
        record(g, all, program, found.data(), counts.data());
      });
      if (updates) REQUIRE(graph.statistics().builds == builds_before);
      const bool again = random() % 8 == 0;
      if (again) graph.launch(stream);
      for (int times = again ? 2 : 1; times > 0; --times) {
        for (const step& s : program) {
          for (unsigned turn = 0; turn < s.runs(); ++turn) put_on(stream, all, s, expected.data());
        }
      }
      // In between, the graph changes while earlier runs are in flight.
      if (round % 4 == 3) REQUIRE((found.to_host() == expected.to_host()));
    }
    CHECK(graph.statistics().builds > 20);
    CHECK(graph.statistics().updated_nodes > 100);
  }
  ec::check(cudaStreamDestroy(stream));
}
