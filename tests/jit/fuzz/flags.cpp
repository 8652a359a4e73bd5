// Any text is refused with an error, or gives options whose flags are a fixed point.
#include <cstdlib>
#include <echelon/error.hpp>
#include <echelon/jit/options.hpp>

#include "support/text.hpp"

namespace {

template <class Options>
std::vector<std::string> flags_again(const std::vector<std::string>& flags) {
  std::string line;
  for (const std::string& flag : flags)
    line += " '" + echelon::detail::replace_all(flag, "'", R"('\'')") + '\'';
  return Options::parse(line).to_flags();
}

template <class Options>
void try_flags(std::string_view text) {
  std::vector<std::string> flags;
  try {
    flags = Options::parse(text).to_flags();
  } catch (const echelon::error&) {
    return;
  }
  // The first rendering may reorder, as when device_code_optimize becomes a flag for the assembler.
  flags = flags_again<Options>(flags);
  if (flags_again<Options>(flags) != flags) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  // What is given to extra_flags by name is verbatim, and need not be a flag at all.
  if (std::string_view(data, size).find("extra_flags") != std::string_view::npos) return 0;
  try_flags<echelon::jit::program_options>({data, size});
  try_flags<echelon::jit::linker_options>({data, size});
  return 0;
}
