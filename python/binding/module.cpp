#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string_view.h>

#include <echelon/jit/error.hpp>
#include <utility>

#include "exit.hpp"
#include "launch.hpp"
#include "support/text.hpp"
#include "tune.hpp"

namespace echelon::python {
namespace {

using namespace nb::literals;

/// Later ones are tried first. A compiler's log may quote a source that is not UTF-8.
template <class Error>
nb::handle add_error(nb::module_& module, const char* name, nb::handle base, const char* doc) {
  const nb::handle type = PyErr_NewExceptionWithDoc(
      detail::concat(PyModule_GetName(module.ptr()), '.', name).c_str(), doc, base.ptr(), nullptr);
  module.attr(name) = type;
  const auto translate = [](const std::exception_ptr& thrown, void* own) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& failure) {
      PyErr_Format(static_cast<PyObject*>(own), "%s", failure.what());
    }
  };
  nb::register_exception_translator(translate, type.ptr());
  return type;
}

void add_template_argument(std::vector<jit::template_argument>& all, nb::handle given) {
  const nb::object any = without_numpy(given);
  const auto add_integer = [&](auto value) {
    // As a literal would be.
    all.push_back(std::in_range<int>(value) ? jit::template_argument(static_cast<int>(value))
                                            : value);
  };
  if (PyBool_Check(any.ptr())) {
    all.emplace_back(any.ptr() == Py_True);
  } else if (nb::isinstance<nb::str>(any)) {
    all.emplace_back(jit::type_named(nb::cast<std::string_view>(any)));
  } else if (!with_integer(any, add_integer)) {
    throw nb::type_error(detail::concat("it is a ", nb::inst_name(any).c_str(),
                                        ", and not an integer, a bool or the name of a type")
                             .c_str());
  }
}

jit::specialization specialize(const jit::kernel_template<>& family, nb::handle given) {
  if (int length = 0; PyLong_CheckExact(given.ptr()) && nb::try_cast(given, length))
    return family(length);
  std::vector<jit::template_argument> all;
  const auto add = [&](nb::handle any) {
    naming([&] { return detail::concat("template argument ", all.size() + 1); },
           [&] { add_template_argument(all, any); });
  };
  if (nb::isinstance<nb::tuple>(given)) {
    for (const nb::handle any : given) add(any);
  } else {
    add(given);
  }
  return family(std::span(std::as_const(all)));
}

void add_programs(nb::module_& module) {
  struct without_gil {
    visit inside;
    nb::gil_scoped_release meanwhile;
  };
  using unlocked = nb::call_guard<without_gil>;
  nb::class_<jit::kernel<>> kernel(module, "Kernel",
                                   "A compiled `__global__` function. Call it to launch it.");
  nb::class_<jit::specialization> specialization(
      module, "Specialization",
      "A functor with its template arguments. A call compiles it once for each block and list of "
      "types, and launches it.");
  nb::class_<jit::kernel_template<>> family(module, "KernelTemplate",
                                            "A functor, which keeps the code of its last shapes. "
                                            "One that is no template can be called as it is.");
  add_launches(kernel, specialization, family);
  family.def("__getitem__", specialize,
             nb::sig("def __getitem__(self, arguments: typing.SupportsIndex | str | "
                     "tuple[typing.SupportsIndex | str, ...], /) -> Specialization"),
             "Gives it template arguments: integers, bools and the names of types.");
  // Or Python would iterate by `__getitem__`, for ever.
  family.attr("__iter__") = nb::none();

  nb::class_<jit::program>(module, "Program", "CUDA C++ and the flags to compile it with.")
      .def(
          "__init__",
          [](jit::program* made, std::string_view source, std::string_view options) {
            new (made) jit::program(source, jit::program_options::parse(options));
          },
          "source"_a, "options"_a = "",
          "Holds the source, and compiles nothing yet. `options` are NVRTC's flags.")
      .def_static(
          "from_file",
          [](const std::filesystem::path& path, std::string_view options) {
            return jit::program::from_file(path, jit::program_options::parse(options));
          },
          "path"_a, "options"_a = "",
          nb::sig("def from_file(path: str | os.PathLike[str], options: str = '') -> Program"),
          "Reads a source, which can include the files beside it.")
      .def("kernel", &jit::program::typed_kernel, "name"_a, unlocked(),
           "Compiles a `__global__` function, such as `scale<float>`, or takes it from the cache.")
      .def("kernel_template", &jit::program::kernel_template, "name"_a, "capacity"_a = 1024,
           unlocked(),
           "The functor `name`, with the headers as they are now. It keeps `capacity` shapes "
           "loaded.");
}

}  // namespace
}  // namespace echelon::python

NB_MODULE(_core, module) {
  using namespace echelon;
  using namespace echelon::python;
  // A framework keeps its operators, and so their kernels, until the process ends.
  nb::set_leak_warnings(false);
  const nb::handle base =
      add_error<error>(module, "Error", PyExc_RuntimeError, "The base of echelon's errors.");
  add_error<jit::compile_error>(
      module, "CompileError", base,
      "The compiler refused a source, or a call of a functor. The message has its log.");
  add_error<launch_error>(module, "LaunchError", base, "A launch was refused, and nothing ran.");
  watch_exit();
  add_programs(module);
  add_tuner(module, base);
}
