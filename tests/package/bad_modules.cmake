# Each fault in a project's modules is refused with its cause and its file.

include("${CMAKE_CURRENT_LIST_DIR}/sketches.cmake")

function(expect_refused targets pattern)
  write(targets.cmake "${targets}")
  fail(text "${folder}")
  expect_in("${text}" "${pattern}")
endfunction()

function(expect_unbuilt target pattern)
  fail(text --build "${folder}" --target ${target})
  expect_in("${text}" "${pattern}")
endfunction()

write(a.cu "export module a;\nimport b;")
write(b.cu "export module b;\nimport a;")
write(one.cu "export module one;")
write(again.cu "export module one;")
write(plain.cu "int plain;")
write(importer.cu "import one;\nint main() {}")
write(bare.cu "export module bare;\n__global__ void kernel() {}")
write(state.cu "${cuda_module}export module app.state;
export namespace app {
__device__ int counter;
inline __constant__ int table[4];
__constant__ const int primes[] = {2, 3, 5};
constexpr int squares[] = {0, 1, 4};
struct functor { __device__ int operator()() const; };
__device__ int look_up(int i) { return primes[i] + squares[i]; }
__device__ int read_counter() { return counter; }
__global__ void own_kernel(int* out) { *out = ++counter + table[*out]; }
}
export __device__ int ticket() { static int last; return ++last; }
export template <class T> __global__ void reset() { app::counter = 0; }
export inline void launch_reset() { reset<int><<<1, 1>>>(); }")
set(kernel "import app.state;\nint main() {}\n__global__ void kernel(int* out)")
write(variable.cu "${kernel} { *out = app::counter; }")
write(inline.cu "${kernel} { *out = app::table[*out]; }")
write(member.cu "${kernel} { *out = app::functor{}(); }")
write(indirect.cu "${kernel} { *out = app::read_counter(); }")
write(written.cu "${kernel} { *out = ticket(); }")
write(launched.cu "${kernel} {}\nvoid host() { launch_reset(); }")
write(constants.cu "${kernel} { *out = app::look_up(*out) + app::primes[*out]; }")
write("it's a.cuh" "namespace {\nconst __device__ int one = 1;\n__device__ void f() {}\n/* } */ __device__ int x[2];\n}
__device__ int visible;\nstatic __constant__\n  float gain = 1;
#define DECLARE(name) static __device__ int name;\nDECLARE(from_macro)
static __attribute__((device)) decltype(1) odd(3);\nstatic __device__ void (*pointer)(int);
static __device__ const int* moving;\nstatic __constant__ const float fixed[] = {1};
#if 0\nstatic __device__ int never;\n#endif")
write(private.cu "${cuda_module}#include \"it's a.cuh\"\nexport module hidden;")
write(sees_private.cu "import hidden;\nint main() {}")
write(half.cu "${kernel} { *out = app::counter; }")
write(threaded.cu "import one;\nint main() {}")
write(targets.cmake "
  add_modules(private private.cu)
  add_importer(sees_private private)
  add_modules(cycle a.cu b.cu)
  add_modules(unprovided a.cu)
  add_modules(twice one.cu again.cu)
  add_modules(no_module plain.cu)
  add_modules(only_imports one.cu importer.cu)
  add_modules(no_wrapper bare.cu)
  add_modules(first one.cu)
  add_modules(second again.cu)
  add_executable(both plain.cu)
  target_link_libraries(both PRIVATE first second)
  echelon_import_modules(both)
  add_modules(state state.cu)
  foreach(program variable inline member indirect written launched constants)
    add_importer(\${program} state)
  endforeach()
  add_importer(half state)
  set_property(TARGET half PROPERTY CUDA_SEPARABLE_COMPILATION ON)
  add_importer(threaded first)
  target_compile_definitions(threaded PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)")
install_and_move()
configure(sketches -DCMAKE_CUDA_ARCHITECTURES=90)

expect_unbuilt(cycle "cycle: .*/a\\.cu imports b .*/b\\.cu imports a")
expect_unbuilt(unprovided "/a\\.cu needs the module b, which nothing provides")
expect_unbuilt(twice "Two files give the module one: .*/one\\.cu .*/again\\.cu")
expect_unbuilt(both "Two files give the module one: .*/one\\.cu .*/again\\.cu")
expect_unbuilt(no_module "/plain\\.cu is no module")
expect_unbuilt(only_imports "/importer\\.cu is no module")
expect_unbuilt(no_wrapper "/bare\\.cu does not compile.*#include <echelon/module\\.hpp>")
set(needs "needs separable compilation to use:")
set(where "of the module app\\.state \\(.*/state\\.cu\\)")
expect_unbuilt(variable "${needs} app::counter, ${where} Set CUDA_SEPARABLE_COMPILATION .* on state")
expect_unbuilt(inline "${needs} app::table, ${where}")
expect_unbuilt(member "${needs} app::functor::operator, ${where}")
expect_unbuilt(indirect "${needs} app::counter, ${where}")
expect_unbuilt(launched "${needs} app::counter, ${where}")
expect_unbuilt(written "${needs} ticket::last, ${where}, which must not be static")
expect_unbuilt(half "${needs} app::counter, ${where}")
build(--target constants)
set(at " [^:]*a\\.cuh:")
expect_unbuilt(sees_private
  "own:${at}4: x${at}8: gain${at}10: from_macro${at}11: odd${at}12: pointer${at}13: moving Make it")
expect_unbuilt(threaded "/one\\.cu and one of its importers differ in the per-thread default stream")

set(one "add_modules(one one.cu)\n")
expect_refused("add_modules(one absent.cu)" "echelon_add_modules\\(one\\): there is no file absent\\.cu")
expect_refused("${one}echelon_add_modules(one INTERFACE a.cu)" "some of its modules are INTERFACE")
expect_refused("add_library(one INTERFACE)\nechelon_add_modules(one one.cu)" "compiles nothing")
expect_refused("${one}add_importer(importer one)
  set_property(TARGET importer PROPERTY CUDA_ARCHITECTURES 80 90)"
  "\\(importer\\): the target is built for sm_80, but .*/one\\.cu only for sm_90")
expect_refused("${one}add_modules(two a.cu)\ntarget_link_libraries(one PUBLIC two)
  target_link_libraries(two PUBLIC one)" "links itself")
expect_refused("${one}set_property(SOURCE one.cu PROPERTY COMPILE_DEFINITIONS X)"
  "/one\\.cu has flags of its own")
expect_refused("set(CMAKE_CUDA_COMPILER_ID NVIDIA)\n${one}" "nvcc rejects .*CMAKE_CUDA_COMPILER=clang")
file(REMOVE_RECURSE "${WORK}")
