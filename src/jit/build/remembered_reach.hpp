#pragma once

#include <memory>

#include "jit/source/toolkit_reach.hpp"

namespace echelon::ECHELON_DETAIL {

/// `scan_toolkit` for the snapshot of one compile. A scan is remembered, in memory and on disk, for
/// as long as the files that it starts from stay as they are. An upgrade replaces them.
class remembered_reach {
 public:
  /// With `may_borrow`, a shipped cache's scan of its own toolkit spares one of the toolkit here,
  /// which need not have its headers.
  explicit remembered_reach(bool may_borrow) : may_borrow_(may_borrow) {}

  /// See `snapshot_request::reach`.
  std::shared_ptr<const toolkit_reach> operator()(const std::vector<std::string>& files,
                                                  const std::string& names);

  /// If so, the snapshot serves only to look in shipped caches.
  [[nodiscard]] bool has_borrowed() const { return has_borrowed_; }

  /// Lets other machines borrow these scans from the user's cache.
  void publish() const;

 private:
  bool may_borrow_;
  bool has_borrowed_ = false;
  /// For each scan, its key in a shipped cache and its key here.
  std::vector<std::pair<std::string, std::string>> used_;
};

}  // namespace echelon::ECHELON_DETAIL
