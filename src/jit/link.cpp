#include "jit/build/link.hpp"

#include <echelon/jit/link.hpp>

#include "jit/load/loaded_code.hpp"
#include "jit/options/parse.hpp"
#include "jit/support/fork_guard.hpp"

echelon::jit::object_code echelon::jit::link(const std::vector<object_code>& inputs,
                                             const linker_options& options) {
  const detail::fork_guard guard;
  std::vector<detail::built_code> codes;
  codes.reserve(inputs.size());
  for (const object_code& input : inputs) codes.push_back(detail::code_access::of(input)->code);
  return detail::code_access::make(detail::link_inputs(codes, detail::checked(options)));
}
