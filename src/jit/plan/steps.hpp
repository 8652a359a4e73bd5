#pragma once

// Each tool's steps, with their keys.

#include "jit/plan/job.hpp"

namespace echelon::ECHELON_DETAIL {

/// Reads the headers. See `take_moment` for `may_borrow`.
std::shared_ptr<const cpp_sources> take_sources(const std::shared_ptr<const program_text>& text,
                                                const jit::program_options& options,
                                                const call_settings& settings, bool may_borrow);

step cpp_step(cpp_compile wanted);

/// With `is_linked`, a link will apply the assembler's options.
step nvvm_step(nvvm_job wanted, bool is_linked);

/// Why a result is not to be kept, though its step has keys. Else empty. This reads all the texts,
/// so it is asked only on a miss.
std::string find_late_objection(const step& work);

/// Which of its own keys the result goes under.
std::size_t key_for_result(const step& work, const artifact& made);

/// The key of a link, for a linker that is known as `identity`.
std::string link_key(const link_job& link, const std::string& identity);

/// Throws `link_error` if the linker has dropped what it was to keep.
void require_kernels(const built_code& result, const link_job& link);

}  // namespace echelon::ECHELON_DETAIL
