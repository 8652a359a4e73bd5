#include "graph/transfers.hpp"

#include <algorithm>
#include <cstring>
#include <echelon/graph/graph.hpp>
#include <numeric>

#include "graph/captured_step.hpp"
#include "graph/kernel_call.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

size_t bytes_of_step(integer_for<size_t> count, size_t size) {
  if (count.negative || product_overflows(count.bits, size)) {
    refuse_in_graph(concat("a graph's copy or fill has a count of ",
                           static_cast<long long>(count.bits), ", which no memory holds"));
  }
  return count.bits * size;
}

void refuse_fill_value() {
  refuse_in_graph(
      "the value of a graph's fill does not fit its elements. It comes before the count");
}

transfer plan_copy(plan& run, const plan* last, CUstream stream, void* to, const void* from,
                   size_t bytes) {
  if (to == nullptr || from == nullptr) refuse_in_graph("a graph's copy was given a null pointer");
  transfer step{.to = address_of(to), .from = address_of(from), .width = bytes};
  if (std::max(step.to, step.from) - std::min(step.to, step.from) < bytes)
    refuse_in_graph("the two ranges of a graph's copy overlap. Copy through other memory");
  step.target = memory_facts::at(step.to);
  step.source = memory_facts::at(step.from);
  if (step.source.type == 0 && !is_graphs_own(step.from, run, stream)) {
    if (overlaps_any(run.pageable_targets, {step.from, bytes})) {
      refuse_in_graph(
          "a graph's copy takes a pageable source at once, but an earlier copy of the run has yet "
          "to write it. Use pinned memory, as from cudaMallocHost");
    }
    const std::string_view taken(static_cast<const char*>(from), bytes);
    const size_t index = run.sources.size();
    const bool is_same =
        last != nullptr && index < last->sources.size() && *last->sources[index] == taken;
    run.add_source(is_same ? last->sources[index] : std::make_shared<const std::string>(taken));
    step.from = address_of(run.sources.back()->data());
  }
  if (step.target.type == 0 && !is_graphs_own(step.to, run, stream))
    run.pageable_targets.push_back({step.to, bytes});
  return step;
}

// The driver sets units of up to 4 bytes. A value that is no repetition of one goes unit by unit
// into the first elements, which is slow for many, so copies then double those.
void plan_fill(const plan& run, CUstream stream, CUdeviceptr to, const void* value, size_t size,
               size_t bytes, borrowed_function<const transfer&> add) {
  const memory_facts target = memory_facts::at(to);
  if (target.type == 0 && !is_graphs_own(to, run, stream))
    refuse_in_graph(
        "a graph's fill takes device, managed or pinned memory, and no pageable memory");
  const auto* const units = static_cast<const char*>(value);
  const size_t unit = std::gcd<u64>(to | size, 4);
  const bool repeats = std::memcmp(units, units + unit, size - unit) == 0;
  const size_t rows = repeats ? 1 : std::min<size_t>(bytes / size, 4096);
  for (size_t at = 0; at < (repeats ? unit : size); at += unit) {
    transfer step{.to = to + at,
                  .target = target,
                  .width = repeats ? bytes / unit : 1,
                  .unit = unit,
                  .rows = rows,
                  .pitch = repeats ? bytes : size};
    std::memcpy(&step.value, units + at, unit);
    add(step);
  }
  for (size_t done = repeats ? bytes : rows * size; done < bytes; done *= 2) {
    add({.to = to + done,
         .from = to,
         .target = target,
         .source = target,
         .width = std::min(done, bytes - done)});
  }
}

CUgraphNodeParams parameters_for(const transfer& step, const stream_scope& scope) {
  CUgraphNodeParams node{};
  if (step.unit != 0) {
    node.type = CU_GRAPH_NODE_TYPE_MEMSET;
    node.memset = {step.to,    step.pitch, step.value,     static_cast<unsigned>(step.unit),
                   step.width, step.rows,  scope.context()};
    return node;
  }
  node.type = CU_GRAPH_NODE_TYPE_MEMCPY;
  node.memcpy.copyCtx = scope.context();
  CUDA_MEMCPY3D& copy = node.memcpy.copyParams;
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = step.from;
  copy.dstDevice = step.to;
  copy.WidthInBytes = step.width;
  copy.Height = copy.Depth = 1;
  return node;
}

}  // namespace echelon::ECHELON_DETAIL
