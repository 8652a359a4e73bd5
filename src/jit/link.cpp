#include <echelon/jit/link.hpp>

#include "jit/load/loaded_code.hpp"
#include "jit/options/parse.hpp"
#include "jit/run/compile.hpp"

echelon::jit::object_code echelon::jit::link(const std::vector<object_code>& inputs,
                                             const linker_options& options) {
  std::vector<detail::built_code> codes;
  codes.reserve(inputs.size());
  for (const object_code& input : inputs) codes.push_back(detail::code_access::of(input)->code);
  const detail::built_code code =
      detail::obtain(detail::seek_link(codes, detail::checked(options)));
  return detail::code_access::make(std::make_shared<detail::loaded_code>(code), nullptr,
                                   code.from_cache);
}
