#include "driver/captures.hpp"

namespace echelon::ECHELON_DETAIL {

void share_with(CUgraph graph, kept_alive kept) {
  if (kept.empty()) return;
  constexpr const char* purpose = "make the graph keep its run-time kernels";
  auto held = std::make_unique<kept_alive>(std::move(kept));
  CUuserObject object = nullptr;
  // The driver calls this on a thread that may make no CUDA call, and dropping code makes none.
  const CUhostFn drop = [](void* all) { delete static_cast<kept_alive*>(all); };
  require(
      driver().create_user_object(&object, held.get(), drop, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC),
      purpose);
  static_cast<void>(held.release());  // NOLINT(bugprone-unused-return-value): `drop` deletes it
  require(driver().retain_user_object(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE), purpose);
}

capture_state capture_of(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  CUgraph graph = nullptr;
  const CUgraphNode* ends = nullptr;
  const CUgraphEdgeData* edges = nullptr;
  size_t count = 0;
  require(driver().capture_info(stream, &status, nullptr, &graph, &ends, &edges, &count),
          "ask whether the stream is being captured");
  return {status, graph, {ends, count}};
}

}  // namespace echelon::ECHELON_DETAIL
