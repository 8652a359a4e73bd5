#pragma once

#include <map>

#include "jit/options/table.hpp"

namespace echelon::ECHELON_DETAIL {

/// Either struct of options as checked text by field name, so that one code serves both.
class settings {
 public:
  explicit settings(stage in) : stage_(in) {}
  explicit settings(const jit::program_options& options);
  explicit settings(const jit::linker_options& options);

  [[nodiscard]] jit::program_options to_program_options() const;
  [[nodiscard]] jit::linker_options to_linker_options() const;

  /// Throws for a bad value, and for a second, different one of a field that is no list. `origin`
  /// is how the user wrote it.
  void add(const option& field, std::string_view value, const std::string& origin);
  void add(std::string_view name, std::string_view value);
  void erase(std::string_view name);

  [[nodiscard]] stage in() const { return stage_; }
  [[nodiscard]] const std::vector<std::string>& all(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const { return !all(name).empty(); }
  [[nodiscard]] bool is_on(std::string_view name) const { return get(name) == "true"; }

  /// These settings, with `defaults` for whatever they leave open.
  [[nodiscard]] settings over(const settings& defaults) const;

  /// Throws, naming the field, if `target` cannot apply one.
  [[nodiscard]] std::vector<std::string> flags(jit::backend target) const;

 private:
  stage stage_;
  std::map<std::string_view, std::vector<std::string>> values_;
  std::map<std::string_view, std::string> origins_;
};

}  // namespace echelon::ECHELON_DETAIL
