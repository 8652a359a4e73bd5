// Reading directives, and the names that macros give them.
#define TEST_INTERNALS
#include "jit/source/expansion.hpp"
#include "support/jit.hpp"

namespace {

using namespace ec::detail;

std::string spelt(const std::vector<header_reference>& references) {
  std::string text;
  for (const header_reference& found : references)
    text += "\"<?!"[static_cast<int>(found.how)] + found.name + ' ';
  return text;
}

std::string expanded(const std::string& definitions, const char* operand) {
  macro_table macros;
  for (const macro& defined : find_macros(definitions)) macros.emplace(defined.name, defined);
  const auto found = expansions_of(operand, macros);
  return found.is_whole ? spelt(found.names) : "unknown";
}

}  // namespace

TEST_CASE("an include is found however it is written") {
  for (const char* text :
       {"#include <a.h>", "int x;\n \t# include<a.h> // <b.h>\n", "%:include_next <a.h>",
        "#inc\\\nlude <a\\\n.h>", "/* a\n */ # /* b */ include /* c\n */ <a.h>",
        "// say #include first\n#include <a.h>",
        "#if defined(__has_include) && /*\n*/ __has_include ( <a.h> )",
        "#elif LIB_HAS_INCLUDE(<a.h>)",
        "#define LIB_HAS_INCLUDE(x) __has_include(x)\n#define HAS_A __has_include(<a.h>)"}) {
    CAPTURE(text);
    CHECK(spelt(find_references(text)) == "<a.h ");
  }
  CHECK(spelt(find_references("#include \"a//b\"\n#include  F( x ) // y")) == "?F( x ) \"a//b ");
  for (const char* text :
       {"#define HAS(x) __has_include(x)", "#define HAS(x) __has_include(<x>)",
        "#define A_HAS_INCLUDE(x) __has_include(<a/x>)", "#define HAS __has_include(\"a.h\")"})
    CHECK(spelt(find_references(text)) == "!__has_include ");
  CHECK(find_references("#include <a\n#include\n#").empty());
}

TEST_CASE("a macro gives every name that it could, or is known not to be understood") {
  CHECK(expanded("#define H \"a.h\"\n#define H <b.h>", "H") == "\"a.h <b.h ");
  CHECK(expanded("#define STD(name) <cuda/std/name>\n#define H STD(tuple)", "H") ==
        "<cuda/std/tuple ");
  CHECK(expanded("#define H <ROOT/a.h>\n#define ROOT x/y", "H") == "<x/y/a.h <ROOT/a.h ");
  CHECK(expanded("#define S(x) #x\n#define X(x) S(x)\n#define N a.h", "X(N)") == "\"a.h \"N ");
  CHECK(expanded("", "UNDEFINED").empty());
  CHECK(expanded("", "UNDEFINED(a)") == "unknown");
  CHECK(expanded("#define H(x) <a##x>", "H(b)") == "unknown");
  CHECK(expanded("#define A B\n#define B A", "A") == "unknown");
}
