#include "jit/run/compile.hpp"

#include "jit/run/serve.hpp"
#include "jit/support/fork_guard.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

sought_code looked_up(job work) {
  if (std::optional<built_code> code = look_up(work)) return {std::move(code), nullptr};
  return {{}, std::make_shared<const job>(std::move(work))};
}

}  // namespace

sought_code seek(const std::shared_ptr<const program_text>& text, const compile_request& request) {
  const fork_guard guard;
  sought_code code = looked_up(resolve(text, request, true));
  if (code.missing && code.missing->first.keys.own.empty())
    return looked_up(resolve(text, request, false));
  return code;
}

sought_code seek_link(const std::vector<built_code>& inputs, const jit::linker_options& options) {
  const fork_guard guard;
  return looked_up(resolve_link(inputs, options, {}));
}

built_code obtain(const sought_code& code) {
  return code.found ? *code.found : finish_job(code.missing, false).get();
}

void obtain_later(const std::function<sought_code()>& find, compile_owner& owner,
                  const std::function<void(const code_maker&)>& finish) {
  sought_code code;
  try {
    code = find();
  } catch (const std::runtime_error&) {
    return finish([]() -> built_code { throw; });
  }
  if (code.found) return finish([&] { return obtain(code); });
  start_job(code.missing, owner,
            [finish](const future_code& result) { finish([&] { return result.get(); }); });
}

}  // namespace echelon::ECHELON_DETAIL
