#pragma once

#include "jit/build/cached_compile.hpp"

namespace echelon::ECHELON_DETAIL {

/// `compile_or_recall` for NVVM IR. With `is_linked`, a link will apply the assembler's options.
served compile_or_recall_nvvm(const settled_compile& wanted, bool is_linked);

/// Those of the process's `defaults` that mean something for NVVM IR.
jit::program_options defaults_for_nvvm(const jit::program_options& defaults);

}  // namespace echelon::ECHELON_DETAIL
