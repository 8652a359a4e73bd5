#include "launch/links.hpp"

#include "driver/captures.hpp"
#include "driver/stream_scope.hpp"
#include "launch/kernel_state.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

struct stream_linking final : linking {
  using linking::linking;

  void use(std::shared_ptr<const void> owner, bool) override {
    if (is_captured(stream)) share_with(capture_of(stream).graph, {std::move(owner)});
  }

  void mark(CUdeviceptr word) override {
    if (current_observer != nullptr) {
      if (const char* objection = current_observer->objection_to(stream)) refuse(objection);
    }
    const stream_scope scope(stream);
    require(driver().fill(word, 0xff, sizeof(u32), stream), "mark a grid_value as empty");
  }
};

}  // namespace

void linking::complete_all() {
  for_each([&](link& argument) {
    if (argument.source == nullptr) {
      refuse("it was given a grid_value that was moved from, or a condition that no recorder made");
    }
    argument.source->complete(argument, *this);
  });
}

void linking::refuse(const std::string& cause) const {
  if (call.kernel != nullptr) call.kernel->refuse(cause);
  throw launch_error("cannot launch an empty grid: " + cause + '.', CUDA_ERROR_INVALID_VALUE);
}

void link_on_stream(CUstream stream, const linked_call& call) {
  stream_linking(call, stream).complete_all();
}

}  // namespace echelon::ECHELON_DETAIL
