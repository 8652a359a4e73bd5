#pragma once

// The host's types as text for NVRTC.

#include <echelon/jit/signature.hpp>

namespace echelon::ECHELON_DETAIL {

/// Starts generated code. The declaration ends the part of the source that NVRTC precompiles, which
/// must hold no #line.
inline constexpr const char* generated_start =
    "\n\nstatic_assert(true, \"\");\n#line 1 \"<echelon>\"\n";

/// Without the inline namespace that holds CCCL's version, and without anonymous namespaces.
std::string portable_name(std::string demangled);

/// The name of each type, with each `runtime_accessor` as the accessor that `variant` makes it.
std::vector<std::string> type_names(type_list types, u64 variant);

/// The `local_accessor` of one field of an `accessor_variant`.
std::string accessor_name(u64 field);

/// A `static_assert` for each struct among or behind `types`, that NVRTC lays it out as the host
/// does. With `after_hierarchy`, the first type is skipped and not counted. With `by_header`, the
/// members are compared too, by `echelon/jit/layout.hpp`.
std::string layout_checks(type_list types, bool after_hierarchy, bool by_header);

/// Code that compiles only if `text`, the template argument at `position`, names a type.
std::string type_check(const std::string& text, size_t position);

/// On the host `int64_t` is `long`, and under NVRTC it is `long long`. This declares
/// `echelon_match`, which gives the type of a kernel whose parameters are `types` but for that.
/// Empty if none has a `long`.
std::string signature_matcher(const std::vector<std::string>& types);

/// For messages and comparisons. A source may have no such name.
std::string host_name(const type_description& described);

/// A constant expression of the integer or enum type named `type`.
std::string constant_text(const std::string& type, given_size value);

}  // namespace echelon::ECHELON_DETAIL
