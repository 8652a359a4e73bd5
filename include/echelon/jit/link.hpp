#pragma once

#include <echelon/jit/object_code.hpp>
#include <echelon/jit/options.hpp>

namespace echelon::jit::inline ECHELON_RELEASE {

/// Links PTX, cubins, fatbins, objects, static libraries and LTO-IR into a cubin, or into PTX with
/// the `ptx` option. LTO-IR among the inputs turns link-time optimisation on. Throws `link_error`,
/// with the log.
///
/// A kernel that launches others needs `relocatable_device_code`, and the toolkit's
/// `libcudadevrt.a` among the inputs. With no `arch`, the target is the device in use, or with no
/// GPU the newest input's. nvJitLink 13.0 links a cubin for sm_100 only for sm_100, and the result
/// runs on sm_103. LTO-IR that uses the features of a family such as `100f` needs a target such as
/// `100a`.
///
/// An `object_code` remembers how echelon made it, also when it comes from the cache:
///
/// - All LTO-IR is compiled under one `fma`, `ftz`, `prec_div` and `prec_sqrt`. Unless you set
///   them, each takes the most exact value that an input was compiled with.
/// - If PTX or LTO-IR was compiled without optimisation, the link has none, unless you set
///   `optimization_level`.
/// - Code with any LTO-IR for a GPU below sm_90 is launched as such code, whatever it was linked
///   for: it takes no cluster, and a dependent launch is an ordinary one.
/// - Code that you make from bytes knows only what those show. Give the link its options again, and
///   link again rather than keep a cubin whose LTO-IR was older than its target.
///
/// It refuses an input that is not relocatable, a second definition of a symbol, an `extern "C"`
/// function with two prototypes and a variable with two sizes. nvJitLink only prints the last
/// three, so with no workers only second definitions in PTX and cubins are sure to be refused. It
/// does not compare the prototypes of two inputs of LTO-IR. And where one of those calls a function
/// that another defines, it takes that one, even if PTX or a cubin has a second.
///
/// The driver's linker needs a GPU, and starts a context if there is none. It takes no LTO-IR, no
/// PTX that is newer than the driver, and of the options only `arch`, `debug`, `lineinfo`,
/// `max_register_count`, `no_cache`, `optimization_level` and `verbose`. echelon's own links, as
/// for NVVM IR, use nvJitLink where there is one.
[[nodiscard]] object_code link(const std::vector<object_code>& inputs,
                               const linker_options& options = {});

}  // namespace echelon::jit::inline ECHELON_RELEASE
