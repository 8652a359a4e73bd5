#include "support/jit.hpp"

TEST_CASE("type_named takes the forms of a type") {
  for (const char* text :
       {"float", "unsigned long long", "const ::ns::pair<int, -3>*", "long const&", "a<b<c>>::type",
        "float[4]", "void (*)(int, float)", "decltype(x)"})
    CHECK(jit::type_named(text).name() == text);
  CHECK(jit::type_named("\xEF\xBB\xBF unsigned\r\n\tint \n").name() == "unsigned int");
}

TEST_CASE("type_named refuses all else") {
  for (const char* text : {"",
                           " ",
                           "3",
                           "true",
                           "const",
                           "float, int",
                           "float x",
                           "int float",
                           "float>::x<int",
                           "a<b",
                           "a<b)",
                           "float; int x",
                           "float>{}); //",
                           "int/**/",
                           "a<\"x\">",
                           "a<b, c>d",
                           "*int",
                           "ns::",
                           "#x",
                           "decltype([]{})",
                           "int\\",
                           "a<_Pragma(x)>",
                           "int = 3"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH(jit::type_named(text), says("one type"));
  }
  CHECK_THROWS_WITH(jit::type_named(std::string_view("int\0x", 5)), says("NUL"));
  CHECK_THROWS_WITH(jit::type_named(std::string(5000, 'a')), says("5000", "4096"));
}

TEST_CASE_METHOD(fresh_cache, "a named type specialises, and a name that is no type does not") {
  const jit::program program(R"(
    constexpr int three = 3;
    template <class T> struct sized { __device__ void operator()(auto, int* x) const { *x = 1000 + sizeof(T); } };
    template <int N> struct counted { __device__ void operator()(auto, int*) const {} };)");
  const auto code_of = [](const jit::specialization& kernel) {
    return std::string(kernel.compile(ec::block_dims<1>(), static_cast<int*>(nullptr)).bytes());
  };
  const std::string named = code_of(program.specialize("sized", jit::type_named("double")));
  CHECK(named == code_of(program.specialize("sized", jit::type<double>)));
  CHECK(named != code_of(program.specialize("sized", jit::type_named("float"))));
  CHECK_THROWS_WITH(code_of(program.specialize("counted", jit::type_named("three"))),
                    says("must be a type"));
  CHECK_THROWS_WITH(code_of(program.specialize("sized", jit::type_named("flaot"))), says("flaot"));
}
