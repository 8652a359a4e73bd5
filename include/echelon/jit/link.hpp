#pragma once

#include <echelon/jit/object_code.hpp>
#include <echelon/jit/options.hpp>

namespace echelon::jit::inline ECHELON_RELEASE {

/// Links PTX, cubins, fatbins, objects, static libraries and LTO-IR into a cubin, or into PTX with
/// the `ptx` option. LTO-IR among the inputs turns link-time optimisation on. Throws `link_error`,
/// with the log.
[[nodiscard]] object_code link(const std::vector<object_code>& inputs,
                               const linker_options& options = {});

}  // namespace echelon::jit::inline ECHELON_RELEASE
