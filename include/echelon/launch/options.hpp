#pragma once

#include <cuda.h>

#include <cstddef>
#include <echelon/linkage.hpp>
#include <initializer_list>
#include <optional>

namespace echelon {
namespace ECHELON_DETAIL {
[[noreturn]] void refuse_attribute_count();
}  // namespace ECHELON_DETAIL

/// Raw launch attributes, held in place so that a launch allocates nothing.
class attribute_list {
 public:
  /// The most that a list holds. Adding another throws.
  static constexpr std::size_t capacity = 8;

  /// An empty list. Only the items in use are set or copied, since a launch makes and copies its
  /// options.
  constexpr attribute_list() noexcept {
  }  // NOLINT(modernize-use-equals-default): that would zero all

  /// Copies the attributes.
  constexpr attribute_list(const attribute_list& other) noexcept { *this = other; }

  /// The same, in place of its own.
  constexpr attribute_list& operator=(const attribute_list& other) noexcept {
    if (this == &other) return *this;
    for (size_ = 0; size_ < other.size_; ++size_) items_[size_] = other.items_[size_];
    return *this;
  }

  /// Copies a list in braces.
  constexpr attribute_list(std::initializer_list<CUlaunchAttribute> attributes) {
    for (const CUlaunchAttribute& attribute : attributes) push_back(attribute);
  }

  /// Copies a `std::vector`, a `std::span` or another container.
  template <class Range>
    requires requires(const Range& range) { static_cast<const CUlaunchAttribute*>(range.data()); }
  constexpr attribute_list(const Range& attributes) {
    for (const CUlaunchAttribute& attribute : attributes) push_back(attribute);
  }

  /// Appends one. Throws `error` if the list is full.
  constexpr void push_back(const CUlaunchAttribute& attribute) {
    if (size_ == capacity) detail::refuse_attribute_count();
    items_[size_++] = attribute;
  }

  /// The number of attributes.
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  /// Whether there are none.
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  /// The first attribute.
  [[nodiscard]] constexpr const CUlaunchAttribute* begin() const { return items_; }
  /// Past the last.
  [[nodiscard]] constexpr const CUlaunchAttribute* end() const { return items_ + size_; }
  /// The attribute at an index below `size()`.
  constexpr const CUlaunchAttribute& operator[](std::size_t at) const { return items_[at]; }

 private:
  std::size_t size_ = 0;
  union {
    char none_ = 0;
    CUlaunchAttribute items_[capacity];
  };
};

/// How to launch. It stays on the host. An unset field takes the callable's default, else CUDA's.
struct launch_options {
  /// Passed to the driver as they are. None may repeat another option or set the cluster.
  ///
  /// Nor may one set a preferred size for the cluster, or ask for a device-updatable node.
  attribute_list attributes{};
  /// All blocks run at once, so that the grid can synchronise.
  std::optional<bool> cooperative{};
  /// As for a stream: lower is more urgent, and the driver clamps it to the device's range.
  std::optional<int> priority{};
  /// The kernel may start before the one ahead of it ends; see `wait_for_dependency`.
  std::optional<bool> programmatic_dependency{};
  /// Dynamic shared memory for the kernel's own `extern __shared__`, ahead of any accessor.
  std::optional<std::size_t> shared_bytes{};
  /// The preferred share of the L1 cache to use as shared memory, in percent.
  std::optional<int> shared_carveout{};
};

namespace ECHELON_DETAIL {

/// The typed option that sets the attribute `id` in this launch, if one does.
const char* option_setting(CUlaunchAttributeID id, const launch_options& options);

/// `defaults`, with whatever `chosen` sets in its place.
launch_options override_options(const launch_options& defaults, const launch_options& chosen);

}  // namespace ECHELON_DETAIL
}  // namespace echelon
