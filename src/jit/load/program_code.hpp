#pragma once

#include <set>
#include <span>

#include "jit/load/loaded_code.hpp"
#include "jit/support/recent.hpp"

namespace echelon::ECHELON_DETAIL {

/// The code that a program has made. Variables belong to compiled code, so each compile has its
/// own. The program therefore takes a kernel from code that is in use already if it can, and
/// refuses code that would split a variable which is written.
class program_code : public std::enable_shared_from_this<program_code> {
 public:
  using member = std::shared_ptr<loaded_code>;

  /// It keeps that many results, so that to ask for one again costs no load.
  explicit program_code(std::size_t capacity = 64) : recent_(capacity) {}

  jit::object_code keep(const built_code& code);

  /// The code to take these kernels of `own` from, or the variable with that `variable_name`.
  member use(const member& own, std::span<const std::string> kernels,
             const std::string& variable = "");

 private:
  /// Once a header or an option has changed, the program starts afresh, unless the host has asked
  /// for a variable or still holds the old code.
  void let_go_of_older(const built_code& code);
  void require_one_copy(const built_code& code, const built_code& other,
                        const std::string& asked) const;

  recent<loaded_code> recent_;
  std::mutex mutex_;
  /// Code with variables from which something was taken.
  std::vector<std::weak_ptr<loaded_code>> in_use_;
  /// Those of it whose variables may have changed.
  std::set<member> lasting_;
  /// The variables that the host has asked for.
  std::set<std::string> accessed_;
};

}  // namespace echelon::ECHELON_DETAIL
