#include "graph/context.hpp"

#include <algorithm>
#include <map>

#include "driver/captures.hpp"
#include "support/lasting.hpp"

namespace echelon::ECHELON_DETAIL {

graph_context& graph_context::of(const stream_scope& scope) {
  static lasting<std::pair<std::mutex, std::map<unsigned long long, graph_context>>> all;
  const unsigned long long id = scope.id();
  const std::scoped_lock lock(all->first);
  return all->second.try_emplace(id, id).first->second;
}

graph_context::graph_context(unsigned long long own) : id(own) {
  constexpr const char* purpose = "prepare the context for graphs";
  const sparing_captures sparing(driver());
  require(driver().allocate(&witness_, 1), purpose);
  witness_id_ = memory_facts::at(witness_).id;
  require(driver().create_stream(&first_, CU_STREAM_NON_BLOCKING, 0), purpose);
  idle_.emplace_back(0, first_);
}

bool graph_context::has_memory() const { return memory_facts::at(witness_).id == witness_id_; }

// The streams of a green context outlive it, and then give an error.
CUstream graph_context::any_stream() const {
  CUcontext context = nullptr;
  return has_memory() && driver().stream_context(first_, &context) == CUDA_SUCCESS ? first_
                                                                                   : nullptr;
}

CUstream graph_context::borrow_stream(CUstream like, int priority) {
  const std::scoped_lock lock(mutex_);
  CUstream stream = nullptr;
  if (const auto found = std::ranges::find(idle_, priority, &std::pair<int, CUstream>::first);
      found != idle_.end()) {
    stream = found->second;
    idle_.erase(found);
  } else {
    const stream_scope scope(like);
    require(driver().create_stream(&stream, CU_STREAM_NON_BLOCKING, priority),
            "create a stream to capture");
  }
  return stream;
}

void graph_context::give_back(CUstream stream, int priority) {
  const std::scoped_lock lock(mutex_);
  idle_.emplace_back(priority, stream);
}

memory_facts memory_facts::at(CUdeviceptr address) {
  memory_facts found{};
  CUpointer_attribute questions[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                     CU_POINTER_ATTRIBUTE_BUFFER_ID};
  void* answers[] = {&found.type, &found.id};
  // It fails only once the driver has shut down, and then no memory is left.
  return driver().pointer_attributes(2, questions, answers, address) == CUDA_SUCCESS
             ? found
             : memory_facts{};
}

}  // namespace echelon::ECHELON_DETAIL
