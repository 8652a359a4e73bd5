#pragma once

// The fields of either struct of options, reached through the table.

#include <map>

#include "jit/options/table.hpp"

namespace echelon::ECHELON_DETAIL {

template <class Options>
inline constexpr stage stage_of =
    std::is_same_v<Options, jit::program_options> ? stage::compile : stage::link;

/// Sets fields from text, and remembers how the user wrote each.
template <class Options>
class options_builder {
 public:
  /// Checks each value of `given`, and gives it its one spelling.
  explicit options_builder(const Options& given = {});

  /// Throws for a bad value, and for a second, different one of a field that is no list.
  void add(const option& field, std::string_view value, const std::string& origin);

  [[nodiscard]] bool has(const option& field) const { return origins_.contains(&field); }

  Options options;

 private:
  std::map<const option*, std::string> origins_;
};

/// The flags for checked options. Throws, naming the field, if `target` cannot apply one.
template <class Options>
std::vector<std::string> flags_for(const Options& options, jit::backend target);

/// Throws, naming the field, if `options` ask anything of `tool`, which can apply none of them.
void require_unset(const jit::linker_options& options, std::string_view tool);

/// `own`, with `defaults` for whatever it leaves open.
jit::program_options with_defaults(const jit::program_options& own, jit::program_options defaults);

/// Sets a field that `cause` decides. Throws if the user gave it the other value.
void imply(std::optional<bool>& field, std::string_view name, bool value, std::string_view cause);

}  // namespace echelon::ECHELON_DETAIL
