#pragma once

#include <echelon/error.hpp>
#include <list>
#include <set>
#include <span>

#include "jit/load/loaded_code.hpp"
#include "jit/support/recent.hpp"

namespace echelon::ECHELON_DETAIL {

/// A fault of the program, which a tuning does not put down to one candidate.
class split_variable : public error {
 public:
  using error::error;
};

/// The code that a program has made. Variables belong to compiled code, so each compile has its
/// own. The program therefore takes a kernel from code that is in use already if it can, and
/// refuses one that would use a second copy of a variable which changes.
class program_code : public std::enable_shared_from_this<program_code> {
 public:
  using member = std::shared_ptr<loaded_code>;

  /// It keeps that many results, so that to ask for one again costs no load.
  explicit program_code(std::size_t capacity = 64) : recent_(capacity) {}

  jit::object_code keep(const built_code& code);

  /// The code to take these kernels of `own` from, or the variable with that `variable_name`.
  /// Throws `split_variable`.
  member use(const member& own, std::span<const std::string> kernels,
             const std::string& variable = "");

 private:
  using name_set = std::set<std::string>;

  /// Code with variables from which something was taken.
  struct used_code {
    std::weak_ptr<loaded_code> code;
    /// The variables that the host or those kernels reach.
    name_set reached{};
    /// Set once one of them may have changed.
    member kept{};
  };

  /// Once a header or an option has changed, the program starts afresh, unless the host has asked
  /// for a variable or still holds the old code.
  void let_go_of_older(const built_code& code);
  /// The code in use that could stand in for `own`, and then the compile with the most kernels.
  std::vector<member> homes_for(const member& own, std::span<const std::string> kernels,
                                const std::string& variable);
  /// Why `home` cannot be used to reach these variables. Else empty.
  [[nodiscard]] std::string find_split(const member& home, const name_set& reached,
                                       bool by_host) const;

  recent<loaded_code> recent_;
  std::mutex mutex_;
  std::list<used_code> in_use_;
  /// The variables that the host has asked for.
  name_set accessed_;
};

}  // namespace echelon::ECHELON_DETAIL
