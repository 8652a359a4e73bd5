// Comparing two runs, with no driver at all.
#include "graph/difference.hpp"

#include <functional>

#define TEST_INTERNALS
#include "support/test.hpp"

namespace {

using namespace ec::detail;
using indices = std::vector<std::size_t>;

struct sketch {
  step_kind kind = step_kind::kernel;
  indices after{};
  u64 argument = 0;
  std::vector<std::pair<CUlaunchAttributeID, int>> attributes{};
  kernel_call call{};
  std::vector<captured_node> kernels{};
};

using sketches = std::vector<sketch>;

template <class All, class Own>
slice append(All& all, const Own& own) {
  all.insert(all.end(), own.begin(), own.end());
  return {all.size() - own.size(), own.size()};
}

run_outline outlined(const sketches& steps) {
  run_outline run;
  for (const sketch& each : steps) {
    std::vector<CUlaunchAttribute> attributes(each.attributes.size());
    for (std::size_t at = 0; at < attributes.size(); ++at)
      std::tie(attributes[at].id, attributes[at].value.priority) = each.attributes[at];
    run.steps.push_back({.kind = each.kind,
                         .dependencies = append(run.dependencies, each.after),
                         .call = each.call,
                         .attributes = append(run.attributes, attributes),
                         .arguments = append(run.arguments, std::vector<u64>{1, each.argument}),
                         .captured_nodes = append(run.captured_nodes, each.kernels)});
  }
  return run;
}

// NOLINTBEGIN(bugprone-throwing-static-initialization): the tests would then fail anyway
const sketches chain{{}, {.after = {0}}, {.after = {1}}};
const auto other_function = reinterpret_cast<CUfunction>(const_cast<sketches*>(&chain));

sketches changed(sketches steps, const std::function<void(sketch&)>& change) {
  change(steps.at(1));
  return steps;
}

using outcome = std::pair<revision, indices>;
const outcome rebuilds{revision::rebuild, {}};
const outcome updates_one{revision::nodes, {1}};
// NOLINTEND(bugprone-throwing-static-initialization)

outcome going(const run_outline& built, const run_outline& held, const run_outline& next) {
  outcome result;
  result.first = compare(graph_structure(built), held, next, result.second);
  return result.first == revision::rebuild ? rebuilds : result;
}

outcome going(const sketches& built, const sketches& held, const sketches& next) {
  return going(outlined(built), outlined(held), outlined(next));
}

outcome going(const sketches& built, const sketches& next) { return going(built, built, next); }

void empty(sketch& step) { step.kind = step_kind::empty; }

}  // namespace

TEST_CASE("a launch whose values differ is the only one updated") {
  CHECK(going(chain, chain) == outcome{revision::nodes, {}});
  CHECK(going(chain, changed(chain, [](sketch& s) { s.argument = 1 << 30; })) == updates_one);
  CHECK(going(chain, changed(chain, [](sketch& s) { s.call.grid.z = 2; })) == updates_one);
  CHECK(going(chain, changed(chain, [](sketch& s) { s.call.block.y = 2; })) == updates_one);
  CHECK(going(chain, changed(chain, [](sketch& s) { s.call.shared_bytes = 4; })) == updates_one);
  CHECK(going(chain, changed(chain, [](sketch& s) { s.call.function = other_function; })) ==
        updates_one);
}

TEST_CASE("values are compared with the last run, and not with the build") {
  const sketches other = changed(chain, [](sketch& s) { s.argument = 1; });
  CHECK(going(chain, other, other).second.empty());
  CHECK(going(chain, other, chain) == updates_one);
}

TEST_CASE("another structure is rebuilt") {
  CHECK(going(chain, {{}, {.after = {0}}}) == rebuilds);
  CHECK(going(chain, {{}, {.after = {0}}, {.after = {0}}}) == rebuilds);
  CHECK(going(chain, changed(chain, [](sketch& s) { s.after = {}; })) == rebuilds);
  CHECK(going(chain, changed(chain, [](sketch& s) { s.kind = step_kind::captured; })) == rebuilds);
  CHECK(going(chain, changed(chain, [](sketch& s) { s.call.overlaps = true; })) == rebuilds);

  const run_outline plain = outlined(chain);
  const auto with = [](run_outline run, auto field, auto value) {
    run.*field = value;
    return run;
  };
  CHECK(going(plain, plain, with(plain, &run_outline::context_id, 2U)) == rebuilds);
  const run_outline allocating = with(plain, &run_outline::allocates, true);
  CHECK(going(plain, plain, allocating) == rebuilds);
  CHECK(going(allocating, allocating, plain) == rebuilds);
  const run_outline urgent = with(plain, &run_outline::has_priorities, true);
  CHECK(going(plain, plain, urgent) == rebuilds);
  CHECK(going(urgent, urgent, with(urgent, &run_outline::stream_priority, -1)) == rebuilds);
  CHECK(going(plain, plain, with(plain, &run_outline::stream_priority, -1)) != rebuilds);
}

TEST_CASE("what the driver would silently keep is rebuilt") {
  const auto domain = [](int value) {
    return changed(
        chain, [=](sketch& s) { s.attributes = {{CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN, value}}; });
  };
  CHECK(going(domain(0), domain(1)) == outcome{revision::attributes, {1}});
  CHECK(going(domain(1), chain) == rebuilds);
  CHECK(going(chain, domain(1)) == rebuilds);
  CHECK(going(domain(0), changed(chain, empty), domain(1)) == rebuilds);

  for (const CUlaunchAttributeID id :
       {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, CU_LAUNCH_ATTRIBUTE_PRIORITY}) {
    const auto set = [&](int value) {
      return changed(chain, [=](sketch& s) { s.attributes = {{id, value}}; });
    };
    CHECK(going(set(1), set(2)) == rebuilds);
  }

  const sketches declared = changed(chain, [](sketch& s) {
    s.call.function = other_function;
    s.call.declares_cluster = true;
  });
  CHECK(going(declared, chain) == rebuilds);
  CHECK(going(chain, declared) == rebuilds);
  CHECK(going(declared, changed(declared, [](sketch& s) { s.argument = 1; })) == updates_one);

  const auto captured = [](u32 cluster) {
    return changed(chain, [=](sketch& s) {
      s.kind = step_kind::captured;
      s.kernels = {{CU_GRAPH_NODE_TYPE_KERNEL, nullptr, {cluster, 1, 1}}};
    });
  };
  CHECK(going(captured(2), captured(2)) == updates_one);
  CHECK(going(captured(2), captured(0)) == rebuilds);
  CHECK(going(captured(2), changed(chain, empty)) == rebuilds);
}

TEST_CASE("a launch that was built can be empty in some runs, unless it cooperates or overlaps") {
  const sketches hollow = changed(chain, empty);
  CHECK(going(chain, hollow) == updates_one);
  CHECK(going(chain, hollow, hollow) == outcome{revision::nodes, {}});
  CHECK(going(chain, hollow, chain) == updates_one);
  CHECK(going(hollow, chain) == rebuilds);
  CHECK(going(changed(chain,
                      [](sketch& s) { s.attributes = {{CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 1}}; }),
              hollow) == rebuilds);
  for (const std::size_t early : indices{1, 2}) {
    sketches overlapping = chain;
    overlapping[early].call.overlaps = true;
    CHECK(going(overlapping, changed(overlapping, empty)) == rebuilds);
  }
}

TEST_CASE("edges pass through empty steps, and are programmatic only between kernels") {
  sketches steps{{},
                 {.kind = step_kind::captured},
                 {.kind = step_kind::empty, .after = {0, 1}},
                 {.kind = step_kind::empty, .after = {2}},
                 {.after = {0, 3}},
                 {.after = {4}}};
  steps[4].call.overlaps = true;
  CHECK(edges_of(outlined(steps)) ==
        std::vector<graph_edge>{{0, 4, true}, {1, 4, false}, {4, 5, false}});
}

TEST_CASE("an empty step gets a plain stand-in, but not ahead of a programmatic edge") {
  sketches steps{{.kind = step_kind::empty},
                 {.after = {0}, .attributes = {{CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 1}}},
                 {.kind = step_kind::empty, .after = {1}},
                 {.kind = step_kind::empty, .after = {2}},
                 {.after = {3}}};
  steps[4].call.overlaps = true;
  const run_outline run = outlined(steps);
  const run_outline built = with_stand_ins(run);
  CHECK(edges_of(built) == std::vector<graph_edge>{{0, 1, false}, {1, 4, true}});
  CHECK(going(built, run, run) == outcome{revision::nodes, {}});
  steps[0].kind = step_kind::kernel;
  CHECK(going(built, run, outlined(steps)) == outcome{revision::nodes, {0}});
}
