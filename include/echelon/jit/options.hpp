#pragma once

// docs/reference/options.md describes each field. Flags stand in alphabetical order, and one that
// is unset or empty emits nothing.

#include <echelon/linkage.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace echelon::jit::inline ECHELON_RELEASE {

/// A library that takes flags.
enum class backend : unsigned char {
  nvrtc,      ///< the compiler of CUDA C++
  nvjitlink,  ///< the linker
  nvvm,       ///< libNVVM, the compiler of NVVM IR
};

/// What `link` can run.
enum class linker : unsigned char {
  nvjitlink,  ///< takes every input and option, and needs no GPU
  driver,     ///< needs no library, but takes no LTO-IR and few options
};

/// The options of a compile.
struct program_options {
  std::optional<std::string> arch{};
  std::optional<bool> brief_diagnostics{};
  std::optional<bool> builtin_initializer_list{};
  std::optional<bool> builtin_move_forward{};
  std::optional<std::string> create_pch{};
  std::optional<bool> debug{};
  std::vector<std::string> define_macro{};
  std::optional<bool> device_as_default_execution_space{};
  std::optional<bool> device_code_optimize{};
  std::optional<bool> device_float128{};
  std::optional<bool> device_int128{};
  std::optional<bool> device_stack_protector{};
  std::vector<int> diag_error{};
  std::vector<int> diag_suppress{};
  std::vector<int> diag_warn{};
  std::optional<bool> disable_warnings{};
  std::optional<bool> extensible_whole_program{};
  std::optional<bool> extra_device_vectorization{};
  std::vector<std::string> extra_flags{};
  std::optional<bool> fdevice_syntax_only{};
  std::optional<std::string> fdevice_time_trace{};
  std::optional<bool> fma{};
  std::optional<std::string> frandom_seed{};
  std::optional<bool> ftz{};
  std::optional<bool> gen_opt_lto{};
  std::vector<std::string> include_path{};
  std::optional<bool> instantiate_templates_in_pch{};
  std::optional<int> jump_table_density{};
  std::optional<bool> lineinfo{};
  std::optional<bool> link_time_optimization{};
  std::optional<int> max_register_count{};
  std::optional<bool> minimal{};
  std::optional<bool> modify_stack_limit{};
  std::optional<std::string> name{};
  std::optional<bool> no_cache{};
  std::optional<bool> no_display_error_number{};
  std::optional<bool> no_source_include{};
  std::optional<std::string> ofast_compile{};
  std::optional<std::string> optimization_info{};
  std::optional<bool> optix_ir{};
  std::optional<bool> pch{};
  std::optional<std::string> pch_dir{};
  std::optional<bool> pch_messages{};
  std::optional<bool> pch_verbose{};
  std::vector<std::string> pre_include{};
  std::optional<bool> prec_div{};
  std::optional<bool> prec_sqrt{};
  std::vector<std::string> ptxas_options{};
  std::optional<bool> relocatable_device_code{};
  std::optional<bool> restrict {};
  std::optional<int> split_compile{};
  std::optional<std::string> standard{};
  std::optional<std::string> time{};
  std::vector<std::string> undefine_macro{};
  std::optional<bool> use_fast_math{};
  std::optional<std::string> use_pch{};

  /// From names and values. A name is a field's or any back end's. Throws `error` for any other.
  [[nodiscard]] static program_options from(
      const std::vector<std::pair<std::string, std::string>>& pairs);

  /// From flags, quoted as in a shell. Unknown flags go to `extra_flags`. Throws `error` for a bad
  /// value, or two for one option.
  [[nodiscard]] static program_options parse(std::string_view flags);

  /// The flags for `target`. Throws `error`, naming the field, if it cannot apply one.
  [[nodiscard]] std::vector<std::string> to_flags(backend target = backend::nvrtc) const;

  /// Whether all fields are equal.
  bool operator==(const program_options& other) const;
};

/// The options of a link.
struct linker_options {
  std::optional<std::string> arch{};
  std::optional<bool> debug{};
  std::optional<bool> device_stack_protector{};
  std::vector<std::string> extra_flags{};
  std::optional<bool> fma{};
  std::optional<bool> ftz{};
  std::optional<int> jump_table_density{};
  std::vector<std::string> kernels_used{};
  std::optional<bool> lineinfo{};
  std::optional<bool> link_time_optimization{};
  std::optional<int> max_register_count{};
  std::optional<bool> no_cache{};
  std::optional<int> optimization_level{};
  std::optional<bool> optimize_unused_variables{};
  std::optional<bool> prec_div{};
  std::optional<bool> prec_sqrt{};
  std::optional<bool> ptx{};
  std::vector<std::string> ptxas_options{};
  std::optional<int> split_compile{};
  std::optional<int> split_compile_extended{};
  std::optional<bool> time{};
  std::vector<std::string> variables_used{};
  std::optional<bool> verbose{};
  /// Unset, it is nvJitLink where there is one.
  std::optional<jit::linker> linker{};

  /// From names and values. A name is a field's or any back end's. Throws `error` for any other.
  [[nodiscard]] static linker_options from(
      const std::vector<std::pair<std::string, std::string>>& pairs);

  /// From flags, quoted as in a shell. Unknown flags go to `extra_flags`. Throws `error` for a bad
  /// value, or two for one option.
  [[nodiscard]] static linker_options parse(std::string_view flags);

  /// The flags for `target`. Throws `error`, naming the field, if it cannot apply one.
  [[nodiscard]] std::vector<std::string> to_flags(backend target = backend::nvjitlink) const;

  /// Whether all fields are equal.
  bool operator==(const linker_options& other) const;
};

/// Sets what every later compile starts from. A program's own options win.
void set_default_options(const program_options& options);

/// The process-wide defaults, which start from the flags in `ECHELON_JIT_FLAGS`.
[[nodiscard]] program_options default_options();

}  // namespace echelon::jit::inline ECHELON_RELEASE
