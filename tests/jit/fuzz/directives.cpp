// Any text is scanned safely, and sealing it keeps each line where it was.
#include <algorithm>
#include <cstdlib>

#include "jit/source/expansion.hpp"
#include "jit/source/ptx.hpp"
#include "jit/source/sealed.hpp"
#include "jit/source/text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace echelon::detail;
  std::string text(data, size);
  clean_text(text);
  code_has(text, "a");
  read_ptx(text);

  macro_table macros;
  for (const macro& defined : find_macros(text)) macros.emplace(defined.name, defined);
  const std::vector<header_reference> references = find_references(text);
  for (const header_reference& found : references) {
    if (found.begin > found.end || found.end > text.size()) std::abort();
    expansions_of(found.name, macros);
  }

  snapshot taken;
  taken.files.push_back({.from = source_file::origin::given,
                         .name = "",
                         .text = text,
                         .references = references,
                         .targets = std::vector(references.size(), std::size_t{2})});
  taken.files.resize(3);
  std::string sealed = seal(taken, {"", "", "/a header"}).source;
  blank_line_names(sealed);
  if (std::ranges::count(sealed, '\n') != std::ranges::count(text, '\n')) std::abort();
  return 0;
}
