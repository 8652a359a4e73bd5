#pragma once

#include <set>

#include "jit/compile/nvrtc_job.hpp"

namespace echelon::ECHELON_DETAIL {

/// NVRTC cannot read a file that starts with a byte-order mark. It takes a clean copy from memory,
/// but finds that only by the name in the #include, so each ending of the path must lead to it.
class marked_headers {
 public:
  /// Adds to `headers` the marked files that `log` complains of. Returns whether there were any.
  bool replace(std::string_view log, header_texts& headers);

  [[nodiscard]] bool empty() const { return endings_.empty(); }
  [[nodiscard]] bool is_ending(const std::string& name) const { return endings_.contains(name); }

  /// Throws if an ending hides another file in one of `directories`.
  void require_distinct(const std::set<std::string>& directories) const;

 private:
  std::map<std::string, std::string> endings_;  // each with its whole path
};

}  // namespace echelon::ECHELON_DETAIL
