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
  /// `recorded_in` is the number of the graph's run that the launch is a step of, or 0.
  linking(const linked_call& linked, CUstream on, u64 recorded_in = 0)
      : call(linked), stream(on), run(recorded_in) {}

  const linked_call& call;
  CUstream stream;
  const u64 run;

  /// Lets each source complete its argument.
  void complete_all();

  /// Calls `visit(link&)` for each linked argument.
  void for_each(const auto& visit) const {
    for (size_t at = 0; call.arguments[at] != nullptr; ++at) {
      if (call.sizes[at].is_linked) visit(*static_cast<link*>(call.arguments[at]));
    }
  }

  [[noreturn]] void refuse(const std::string& cause) const;

  /// Keeps `owner` for as long as the launch can be repeated.
  virtual void keep(std::shared_ptr<const void> owner) = 0;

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
