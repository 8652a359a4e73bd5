#include "grid_value/allocation.hpp"

#include "driver/captures.hpp"
#include "support/lasting.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

struct dropped_memory {
  std::mutex mutex;
  std::vector<std::pair<CUdeviceptr, unsigned long long>> with_ids;

  static dropped_memory& all() {
    static const lasting<dropped_memory> own;
    return *own;
  }
};

}  // namespace

zeroed_memory::zeroed_memory(const stream_scope& scope, CUstream like, size_t bytes) {
  const driver_api& api = driver();
  const sparing_captures sparing(api);
  graph_context& context = graph_context::of(scope);
  CUstream own = context.borrow_stream(like, 0);
  CUresult status = api.allocate(&address_, bytes);
  if (status == CUDA_SUCCESS) status = api.fill(address_, 0, bytes, own);
  if (status == CUDA_SUCCESS) status = api.await_stream(own);
  context.give_back(own, 0);
  if (status != CUDA_SUCCESS && address_ != 0) api.deallocate(address_);
  require(status, "allocate the memory of a grid_value");
  id_ = memory_facts::at(address_).id;
}

zeroed_memory::~zeroed_memory() {
  const std::scoped_lock lock(dropped_memory::all().mutex);
  dropped_memory::all().with_ids.emplace_back(address_, id_);
}

void free_dropped() {
  decltype(dropped_memory::with_ids) taken;
  {
    const std::scoped_lock lock(dropped_memory::all().mutex);
    taken.swap(dropped_memory::all().with_ids);
  }
  if (taken.empty()) return;
  const sparing_captures sparing(driver());
  for (const auto& [address, id] : taken) {
    if (memory_facts::at(address).id == id) driver().deallocate(address);
  }
}

}  // namespace echelon::ECHELON_DETAIL
