// Asks for one of each kind of entry, and prints those that the cache lacked, then a header's
// value. Each release compiles this file too.
#include <echelon/jit.hpp>
#include <iostream>

#include "support/model_driver.hpp"

int main() try {
  namespace jit = echelon::jit;
  using jit::code_type;
  jit::set_default_options({.arch = "sm_90"});
  const auto report = [](const char* name, const auto& ask) {
    const auto before = jit::get_cache_statistics().builds;
    ask();
    if (jit::get_cache_statistics().builds != before) std::cout << name << ' ';
  };
  const auto compile = [&](const char* name, const jit::program& program) {
    std::string ptx;
    report(name, [&] { ptx = program.compile(code_type::ptx).bytes(); });
    return ptx;
  };

  constexpr auto bare = "template <class T> __global__ void k() {}";
  constexpr auto nested = "#include <outer.h>\n__device__ int value = VALUE;";
  compile("bare", jit::program(bare, {.define_macro = {"A=1"}, .fma = false}));
  report("typed", [&] { (void)jit::program(bare).kernel<void()>("k<int>"); });
  compile("memory", jit::program(nested).add_header("outer.h", "#define VALUE 9"));
  compile("toolkit", jit::program("#include <cuda_fp16.h>\n__device__ __half x;"));
  compile("macros", jit::program("#define IN(x) <x>\n#include IN(cuda_fp16.h)\n#include "
                                 "IN(fixed.h)\n#include IN(cuda_fp16.h)",
                                 {.include_path = {"include"}}));
  const std::string ptx = compile("headers", jit::program(nested, {.include_path = {"include"}}));
  compile("file", jit::program::from_file("kernel.cu", {.include_path = {"include"}}));
  compile("lineinfo", jit::program(nested, {.include_path = {"include"}, .lineinfo = true}));
  report("link",
         [&] { (void)jit::link({jit::program(bare).compile(code_type::ptx, {"k<char>"})}); });
  report("lto",
         [&] { (void)jit::program(bare, {.link_time_optimization = true}).kernel("k<int>"); });

  const model_driver model;
  const auto kernel = jit::program(bare).kernel<void()>("k<int>");
  const auto run = [&](int threads) {
    echelon::launch(nullptr, echelon::grid_dims(1) & echelon::block_dims(threads), kernel);
  };
  if (!jit::tune(nullptr, "k", {32, 64}, run).from_cache) std::cout << "tuning ";
  std::cout << ptx.at(ptx.find("value = ") + 8);
} catch (const std::exception& failure) {
  std::cout << failure.what();
  return 1;
}
