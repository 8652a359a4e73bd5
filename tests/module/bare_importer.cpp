// GCC instantiates a module's templates with only what the importer can see. This uses each of
// them, with no more includes than docs/reference/cmake.md asks for.
#include <string>
#include <vector>

#ifdef ECHELON_IMPORT
import echelon.jit;
#else
#include <echelon/jit.hpp>
#endif

namespace ec = echelon;
namespace jit = echelon::jit;

struct span {
  int first;
  float weight;
};
enum class mode : char { fast };

void plain(float*, ec::local_accessor<int, 4>) {}

auto use_the_core(float* x) {
  const auto h = ec::make_config(ec::block_dims(32) & ec::cluster_dims<2>(), {.priority = 1});
  ec::launch(nullptr, ec::fill_device(nullptr, h, plain, x, ec::local_accessor<int, 4>{}), plain, x,
             {});
  return ec::to_string(h).size() +
         ec::to_string(ec::inspect(nullptr, h, plain, x, ec::local_accessor<int, 4>{})).size() +
         ec::to_string(ec::cover(1, 2).per_block(4) & ec::block_dims<1>()).size();
}

auto use_the_jit(float* x) {
  const jit::program_options options{.arch = "sm_90", .define_macro = {"A"}};
  const jit::program program(
      "", options == jit::default_options() ? options : jit::program_options::from({{"G", ""}}));
  const auto h = ec::grid_dims(1) & ec::block_dims(32);
  const auto special = program.specialize("f", jit::type<float>, 1, true, mode::fast);
  ec::launch(nullptr, h, special, x, span{}, jit::local("f4", {1, 2}));
  ec::launch(nullptr, h, program.kernel<void(float*, ec::local_accessor<int, 4>)>("k"), x,
             jit::local("i4", {4}));
  ec::prepare(nullptr, h, jit::link({special.compile(h)}).kernel(jit::type_name<span>()), x);

  const auto run = [](const auto&) {};
  const auto recorded = [&](auto& to, int, char) { ec::launch(to, h, special); };
  return jit::tune(nullptr, "g", jit::combinations({1, 2}, {'a'}), recorded).ranked.size() +
         jit::tune(nullptr, "f", jit::combinations({1, 2}, {'a'}), [](int, char) {},
                   {.progress = jit::terminal_progress(), .check = [] { return true; }})
             .table()
             .size() +
         jit::tune(nullptr, "a", {1, 2}, run).table().size() +
         jit::tune(nullptr, "b", {h}, run).table().size() +
         jit::tune(nullptr, "c", {span{}}, run).table().size() +
         jit::tune(nullptr, "d", {mode::fast}, run).table().size() +
         jit::tune(nullptr, "e", {0.5}, run, {.progress = run}).table().size();
}
