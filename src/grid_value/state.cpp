// The host's side of a grid value: its memory, and what a launch may do with it.

#include <bit>
#include <echelon/grid_value/grid_value.hpp>
#include <list>
#include <utility>

#include "driver/captures.hpp"
#include "grid_value/allocation.hpp"
#include "launch/kernel_state.hpp"
#include "launch/links.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// So that a block's rank, and that of any of its threads among the totals, has 32 bits.
constexpr u64 most_blocks = max_grid_x;

/// Enough for a grid that is resident, so that those need only one allocation.
constexpr u64 least_partials = 8192;

void* pointer_to(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr): it is one
}

class grid_state final : public link_source {
 public:
  /// The value's hold on this. Each graph that has the value has another.
  std::shared_ptr<grid_state> self;

  explicit grid_state(const grid_kind& kind) : kind_(kind) {}

  void complete(link& argument, linking& launch) override {
    auto& given = reinterpret_cast<grid_link&>(argument);
    const bool is_empty = launch.call.kernel == nullptr;
    if (given.use == grid_use::reads) {
      if (is_empty) return;
      if (!memory_) launch.refuse(concat("it was given the result of ", unwritten));
    } else if (is_empty && !kind_.has_identity) {
      launch.refuse(
          "it was given a grid_value whose operation has no identity, so there would be no total");
    }
    require_alone(given, launch);
    const stream_scope scope(launch.stream);
    if (!memory_) {
      free_dropped();
      memory_ = std::make_unique<zeroed_memory>(scope, launch.stream, kind_.memory_bytes);
      device_ = scope.device();
    }
    if (const fault found = find_place_fault(scope)) launch.refuse("it was given " + *found);
    if (launch.call.only_asks) return;
    launch.use(self, given.use != grid_use::reads);
    given.memory = pointer_to(memory_->address());
    if (given.use == grid_use::reads) return;
    if (is_empty) return launch.mark(memory_->address() + offsetof(grid_status, count));

    const launch_request& request = *launch.call.request;
    if (request.has_attributes && is_cooperative(*request.options))
      given.use = grid_use::cooperates;
    given.partials = pointer_to(partials_for(scope, launch, given.use));
  }

  void read(CUstream stream, grid_status& status, size_t bytes) {
    const auto refuse = [](const std::string& value) { throw error("cannot get " + value + '.'); };
    if (!memory_) refuse(unwritten);
    if (is_captured(stream) ||
        (current_observer != nullptr && current_observer->objection_to(stream) != nullptr)) {
      refuse(
          "a grid_value within a graph's body or a stream capture, whose launches have not run. "
          "Give its result() to a kernel, or get it afterwards");
    }
    const stream_scope scope(stream);
    if (const fault found = find_place_fault(scope)) refuse(*found);
    const sparing_captures sparing(driver());
    constexpr const char* purpose = "get a grid_value";
    require(driver().copy_to_host(&status, memory_->address(), bytes, stream), purpose);
    require(driver().await_stream(stream), purpose);
    if (status.absent != 0)
      refuse("a grid_value for which only some blocks of a launch called add");
    if (status.count == grid_status::unwritten) refuse(unwritten);
    if (status.count == grid_status::empty_range && !kind_.has_identity)
      refuse("a grid_value whose range was empty, and whose operation has no identity");
  }

 private:
  static constexpr const char* unwritten = "a grid_value that nothing has written";

  /// A reader would race with the writer, and two writers with each other.
  void require_alone(const grid_link& given, const linking& launch) const {
    if (given.use == grid_use::reads) return;
    launch.for_each([&](const link& other) {
      if (other.source != this || &other == &given.start) return;
      launch.refuse(reinterpret_cast<const grid_link&>(other).use == grid_use::reads
                        ? "it was given both a grid_value and that value's own result, which it "
                          "would overwrite. Write to a second value"
                        : "it was given one grid_value twice. Use two");
    });
  }

  fault find_place_fault(const stream_scope& scope) {
    const unsigned long long context = scope.id();
    if (context == known_context_.load(std::memory_order_relaxed)) return {};
    if (scope.device() != device_) {
      return concat("a grid_value of another device: its memory is on device ", device_,
                    ", and the stream on device ", scope.device());
    }
    if (!memory_->is_there())
      return "a grid_value whose memory went with its context, or with a reset of the device";
    known_context_.store(context, std::memory_order_relaxed);
    return {};
  }

  /// Earlier allocations stay, for the graphs and the launches in flight that have them. Each is at
  /// least twice the one before.
  CUdeviceptr partials_for(const stream_scope& scope, const linking& launch, grid_use use) {
    const launch_request& request = *launch.call.request;
    if (!is_ordinary(request)) {
      if (const fault found = find_request_fault(request)) launch.refuse(*found);
    }
    const u64 blocks = elements(request.shape.grid);
    if (blocks > most_blocks)
      launch.refuse(concat("it has ", blocks, " blocks, but a grid_value takes ", most_blocks));
    if (const u64 needed = use == grid_use::cooperates ? 2 * blocks : blocks; needed > capacity_) {
      const u64 capacity = std::bit_ceil(std::max(needed, least_partials));
      partials_.emplace_back(scope, launch.stream, capacity * kind_.partial_bytes);
      capacity_ = capacity;
    }
    return partials_.back().address();
  }

  const grid_kind kind_;
  std::unique_ptr<zeroed_memory> memory_;
  CUdevice device_ = 0;
  std::atomic<unsigned long long> known_context_{largest<u64>};
  std::list<zeroed_memory> partials_;
  u64 capacity_ = 0;
};

}  // namespace

grid_owner::grid_owner(const grid_kind& kind) {
  const auto state = std::make_shared<grid_state>(kind);
  state->self = state;
  state_ = state.get();
}

grid_owner& grid_owner::operator=(grid_owner&& other) noexcept {
  grid_owner taken(std::move(other));
  std::swap(state_, taken.state_);
  return *this;
}

// NOLINTNEXTLINE(bugprone-exception-escape): there is memory to free only if there is a driver
grid_owner::~grid_owner() {
  if (state_ == nullptr) return;
  std::exchange(static_cast<grid_state*>(state_)->self, nullptr);
  free_dropped();
}

void grid_owner::read(CUstream stream, grid_status& status, size_t bytes) const {
  if (state_ == nullptr) throw error("cannot get a grid_value that was moved from.");
  static_cast<grid_state*>(state_)->read(stream, status, bytes);
}

}  // namespace echelon::ECHELON_DETAIL
