#include "docs/options_page.hpp"

#include "support/text.hpp"

namespace {

using namespace echelon::detail;

std::string as_code(std::string_view spelling) {
  return spelling.empty() ? "" : concat('`', join(split(spelling, "|"), "`, or for false `"), '`');
}

}  // namespace

std::string options_markdown(stage in) {
  constexpr std::array kinds{"", "bool", "int", "text", "`jit::linker`", "texts", "ints"};
  std::string table =
      "| Field | Holds | Meaning | NVRTC | nvJitLink | libNVVM | Also known as |\n"
      "|---|---|---|---|---|---|---|\n";
  for (const option& field : option_table()) {
    if (field.kind(in) == value_kind::absent) continue;
    table += concat("| `", field.name, "` | ", kinds.at(static_cast<std::size_t>(field.kind(in))),
                    " | ", field.meaning);
    for (const std::string_view spelling : field.spellings) table += " | " + as_code(spelling);
    table += concat(" | ", as_code(field.aliases), " |\n");
  }
  return table;
}
