#pragma once

// How a launch completes its `linked` arguments.

#include <echelon/launch/link.hpp>
#include <echelon/launch/request.hpp>
#include <memory>
#include <string>

namespace echelon::ECHELON_DETAIL {

/// One launch, as the sources of its arguments see it.
class linking {
 public:
  linking(const linked_call& linked, CUstream on) : call(linked), stream(on) {}

  const linked_call& call;
  CUstream stream;
  /// If the launch is a step of a graph, what records that and the number of its run.
  const void* recorder = nullptr;
  u64 run = 0;

  /// Lets each source complete its argument.
  void complete_all();

  /// Calls `visit(link&)` for each linked argument.
  void for_each(const auto& visit) const {
    for (size_t at = 0; call.arguments[at] != nullptr; ++at) {
      if (call.sizes[at].is_linked) visit(*static_cast<link*>(call.arguments[at]));
    }
  }

  [[noreturn]] void refuse(const std::string& cause) const;

  /// The launch reads or `writes` the memory of `owner`, which is kept for as long as the launch
  /// can be repeated.
  virtual void use(std::shared_ptr<const void> owner, bool writes) = 0;

  /// In place of a launch whose grid is empty, sets all bits of a word.
  virtual void mark(CUdeviceptr word) = 0;

 protected:
  ~linking() = default;
};

class link_source {
 public:
  virtual void complete(link& argument, linking& launch) = 0;

 protected:
  ~link_source() = default;
};

}  // namespace echelon::ECHELON_DETAIL
