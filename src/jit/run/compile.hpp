#pragma once

// The way of a compile, up to its code: resolve, look up, and on a miss run.

#include "jit/plan/resolve.hpp"
#include "jit/run/scheduler.hpp"

namespace echelon::ECHELON_DETAIL {

/// Code that a cache had, or the job that makes it.
struct sought_code {
  std::optional<built_code> found;
  std::shared_ptr<const job> missing;
};

/// A program for compiles that are all to see it as it is now.
struct fixed_program {
  fixed_program(const std::shared_ptr<const program_text>& text,
                const std::string& generated_needs);

  /// What `take_moment` gives with `may_borrow`, and without.
  program_moment borrowing;
  program_moment own;
};

sought_code seek(const fixed_program& program, const compile_request& request);
sought_code seek(const std::shared_ptr<const program_text>& text, const compile_request& request);
sought_code seek_link(const std::vector<built_code>& inputs, const jit::linker_options& options);

/// Waits for it. Throws `compile_error`.
built_code obtain(const sought_code& code);

/// Returns the code, or throws why there is none.
using code_maker = std::function<built_code()>;

/// Calls `finish` once, which throws nothing: at once if `find` throws or has the code, and else on
/// the thread that runs the job. See `start_job` for `asker`.
void obtain_later(const std::function<sought_code()>& find, compile_owner& owner,
                  const std::function<void(const code_maker&)>& finish,
                  const void* asker = nullptr);

}  // namespace echelon::ECHELON_DETAIL
