#include "jit/source/ptx_constants.hpp"

#include <unordered_map>

#include "jit/source/ptx.hpp"
#include "jit/support/digest.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

std::string without_unused_constants(std::string_view ptx, const text_map& lowered_names) {
  // The header ends in the size of an address.
  while (!ptx.empty() && next_ptx_token(ptx) != ".address_size") {
  }
  next_ptx_token(ptx);

  std::unordered_map<std::string_view, int> mentions;
  for (const auto& [name, symbol] : lowered_names) ++mentions[symbol];
  struct declaration {
    std::string symbol;
    std::string_view text;
  };
  std::vector<declaration> candidates;
  std::string_view rest = ptx;
  std::string_view before = ";";
  for (std::string_view token; !(token = next_ptx_token(rest)).empty(); before = token) {
    ++mentions[token];
    if (token != ".global" || (before != ";" && before != "}")) continue;
    std::string symbol = declared_variable(rest, false).symbol;
    if (is_library_variable(symbol))
      candidates.push_back({std::move(symbol), {token.data(), token.size() + rest.find(';') + 1}});
  }

  std::string kept;
  for (const auto& [symbol, text] : candidates) {
    if (mentions[symbol] != 1) continue;
    kept.append(ptx.begin(), text.begin());
    ptx = {text.end(), ptx.end()};
  }
  return kept.append(ptx);
}

// nvJitLink and the driver would assemble it as relocatable code, in which calls are slower. NVRTC
// takes PTX only within a function, so that is closed first and another opened last. The assembler
// drops both.
std::string as_inline_assembly(std::string_view definitions) {
  const std::string mark = digest(definitions).substr(0, 16);
  return concat("__attribute__((used)) __device__ void __echelon_before() { asm volatile(R\"", mark,
                "(ret; }\n", definitions, "\n.func __echelon_after() {)", mark, "\"); }\n");
}

}  // namespace echelon::ECHELON_DETAIL
