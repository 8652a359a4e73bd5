#include "jit/run/compile.hpp"

#include "jit/plan/route.hpp"
#include "jit/run/serve.hpp"
#include "jit/support/fork_guard.hpp"
#include "jit/tools/nvjitlink.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

sought_code looked_up(job work) {
  if (std::optional<built_code> code = look_up(work)) return {std::move(code), nullptr};
  return {{}, std::make_shared<const job>(std::move(work))};
}

/// `moment(may_borrow)` gives the program.
sought_code seek_in(auto moment, const compile_request& request) {
  const fork_guard guard;
  sought_code code = looked_up(resolve(moment(true), request));
  if (code.missing && code.missing->first.keys.own.empty())
    return looked_up(resolve(moment(false), request));
  return code;
}

}  // namespace

fixed_program::fixed_program(const std::shared_ptr<const program_text>& text,
                             const std::string& generated_needs) {
  const fork_guard guard;
  borrowing = take_moment(text, generated_needs, true);
  own = borrowing.sources->is_borrowed ? take_moment(text, generated_needs, false) : borrowing;
  // Or the first compile would wait for that to load.
  if (needs_link(own.options)) has_nvjitlink();
}

sought_code seek(const fixed_program& program, const compile_request& request) {
  return seek_in(
      [&](bool may_borrow) -> auto& { return may_borrow ? program.borrowing : program.own; },
      request);
}

sought_code seek(const std::shared_ptr<const program_text>& text, const compile_request& request) {
  return seek_in(
      [&](bool may_borrow) { return take_moment(text, request.generated_needs, may_borrow); },
      request);
}

sought_code seek_link(const std::vector<built_code>& inputs, const jit::linker_options& options) {
  const fork_guard guard;
  return looked_up(resolve_link(inputs, options, {}));
}

built_code obtain(const sought_code& code) {
  return code.found ? *code.found : finish_job(code.missing, false).get();
}

void obtain_later(const std::function<sought_code()>& find, compile_owner& owner,
                  const std::function<void(const code_maker&)>& finish, const void* asker) {
  sought_code code;
  try {
    code = find();
  } catch (const std::runtime_error&) {
    return finish([]() -> built_code { throw; });
  }
  if (code.found) return finish([&] { return obtain(code); });
  start_job(
      code.missing, owner,
      [finish](const future_code& result) { finish([&] { return result.get(); }); }, asker);
}

}  // namespace echelon::ECHELON_DETAIL
