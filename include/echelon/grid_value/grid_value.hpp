#pragma once

#include <echelon/grid_value/reducer.hpp>
#include <echelon/grid_value/result.hpp>
#include <echelon/launch/stream.hpp>

namespace echelon {
namespace ECHELON_DETAIL {

/// All that the compiled code knows of a value's type and operation.
struct grid_kind {
  size_t memory_bytes;
  size_t partial_bytes;
  bool has_identity;
};

/// Owns the state of a value.
class grid_owner {
 public:
  explicit grid_owner(const grid_kind& kind);
  grid_owner(grid_owner&& other) noexcept : state_(other.state_) { other.state_ = nullptr; }
  grid_owner& operator=(grid_owner&& other) noexcept;
  ~grid_owner();

  [[nodiscard]] link_source* source() const { return state_; }

  /// Fills a `grid_totals`, which starts with `status`, and throws unless it holds a value.
  void read(CUstream stream, grid_status& status, size_t bytes) const;

 private:
  link_source* state_;
};

}  // namespace ECHELON_DETAIL

inline namespace ECHELON_RELEASE {

/// One value that a whole grid works out, with the memory that this needs. As an argument of
/// `launch` it reaches the kernel as a `grid_reducer<T, Op>`. It needs no clearing. `T` and `Op`
/// are as for the collectives. Its memory is on the device of its first launch.
///
/// - Its first launch allocates about 170 KB for each 4 bytes of `T`, and a grid of more blocks
///   than any before may allocate a `T` for each. Its destructor waits for the device, as
///   `cudaFree` does. A graph or a stream capture that has it keeps its memory.
/// - An empty grid runs no kernel, and so no `then`. It leaves the identity of `plus`, `minimum` or
///   `maximum`, as a scan of no elements does. For another operation that grid is refused, and
///   after that scan `get` is.
/// - In a graph, a launch with a value whose grid becomes empty, or no longer is, costs a build.
///   `add_kernel_node` and `update_kernel_node` refuse that grid.
/// - `launch` throws if it gets a value twice, one of another device, or one whose context has
///   ended. A graph's `run` throws if two steps that may run at once use a value, and one writes
///   it.
/// - A total for which only some blocks called `add` counts as not written.
template <class T, class Op = plus>
class grid_value {
  using W = detail::working<T, Op>;
  static_assert(cuda::std::is_trivially_copyable_v<Op>,
                "echelon: a grid_value's operation is copied to the kernel as bytes, so it must be "
                "trivially copyable");

 public:
  /// Makes no CUDA call.
  grid_value() : grid_value(Op{}) {}

  /// With an operation that has state.
  explicit grid_value(const Op& op)
      : owner_({sizeof(detail::grid_memory<detail::word_count<W>>), sizeof(detail::words_of<W>),
                detail::has_identity<T, Op>}),
        op_(op) {}

  /// The argument by which a later launch reads it. That launch is refused if none has written it,
  /// or if it also takes the value itself.
  ///
  /// It refers to the value as a pointer would. In a struct or a lambda's capture, it does not
  /// compile or the kernel stops.
  [[nodiscard]] grid_result<T, Op> result() const {
    return detail::grid_access::make<grid_result<T, Op>>(owner_.source());
  }

  /// Waits for `stream`, and gives the total with the bits that a kernel gets. Throws `error` if
  /// nothing has written it, or the stream is being captured.
  ///
  /// It also throws within a graph's body, and for a stream of another device.
  [[nodiscard]] T get(any_stream stream) const {
    detail::grid_totals<detail::word_count<W>> totals;
    owner_.read(stream.handle, totals.status, sizeof totals);
    return detail::total_in<T, Op>(totals);
  }

 private:
  friend grid_reducer<T, Op> to_kernel_argument(CUstream, grid_value& value) {
    return detail::grid_access::make<grid_reducer<T, Op>>(value.owner_.source(), value.op_);
  }

  friend grid_reducer<T, Op> to_kernel_argument(CUstream stream, const grid_value& value) {
    static_assert(sizeof(T) == 0,
                  "echelon: a launch writes its grid_value, which is therefore not const or a "
                  "temporary. To read one, pass its result()");
    return to_kernel_argument(stream, const_cast<grid_value&>(value));
  }

  detail::grid_owner owner_;
  Op op_;
};

}  // namespace ECHELON_RELEASE
}  // namespace echelon
