#pragma once

#include <echelon/linkage.hpp>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace echelon::ECHELON_DETAIL {

class loaded_code;

/// The results of compiling one program. Each has its own copy of every variable once it is loaded.
/// So kernels and variables are taken from one of them where that can be, and the user is told
/// where it cannot.
class code_family {
 public:
  using member = std::shared_ptr<loaded_code>;

  /// Lets `code` stand in for others that have the same symbols.
  void offer(const member& code);

  /// The code to take these kernels of `own` from.
  member home_of_kernels(const member& own, const std::vector<std::string>& symbols);

  /// The code to take a variable of `own` from. `name` is its `variable_name`.
  member home_of_variable(const member& own, const std::string& name);

 private:
  member best_home(const member& own, std::span<const std::string> kernels,
                   const std::string& variable);
  [[nodiscard]] bool is_in_use(const member& code) const;

  /// Notes that `code` is in use. Throws or warns if other code in use has one of its variables.
  void take(const member& code, const std::set<std::string>& accessed);

  std::mutex mutex_;
  std::vector<std::weak_ptr<loaded_code>> offered_;
  std::vector<std::weak_ptr<loaded_code>> in_use_;
  /// The names of the variables that the host has asked for.
  std::set<std::string> accessed_;
  bool has_warned_ = false;
};

}  // namespace echelon::ECHELON_DETAIL
