#include "launch.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <echelon/check.hpp>

#include "arrays.hpp"
#include "driver/driver.hpp"
#include "driver/stream_scope.hpp"
#include "exit.hpp"
#include "support/text.hpp"

namespace echelon::python {
namespace {

using detail::concat;

/// A launch's arguments, and where they say that it runs.
class call {
 public:
  call(const nb::tuple& given, nb::handle stream) : arrays_(stream_of(stream)) {
    list.clear();
    for (const nb::handle any : given)
      naming([&] { return concat("argument ", list.size() + 1); }, [&] { add(any); });
  }
  call(const call&) = delete;
  call& operator=(const call&) = delete;

  ~call() {
    if (callers_) detail::driver().set_context(*callers_);
    spare = std::move(list);
  }

  /// Gives the stream. For a default one, the arrays' device is current until this ends.
  CUstream enter() {
    const std::optional<CUstream> known = arrays_.stream();
    if (!known)
      throw nb::value_error("with no array, nothing tells the current stream. Give stream=");
    CUstream stream = *known;
    const std::optional<int> device = arrays_.device();
    if (!device) return stream;
    if (stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) {
      // With no device, the launch says so.
      if (int current = 0; cudaGetDevice(&current) != cudaSuccess || current == *device)
        return stream;
      check(detail::driver().current_context(&callers_.emplace()));
      check(cudaSetDevice(*device));
    } else if (const int own =
                   arrays_.is_chosen() ? detail::stream_scope(stream).device() : *device;
               own != *device) {
      throw nb::value_error(
          concat("stream is on device ", own, ", but the arrays are on ", *device).c_str());
    }
    return stream;
  }

  jit::arguments list = std::move(spare);

 private:
  /// False unless it is one of Python's own numbers, or None.
  bool add_plain(nb::handle any) {
    const auto push = [&](auto value) { list.push_back(value); };
    if (any.is_none())
      push(nullptr);
    else if (PyBool_Check(any.ptr()))
      push(any.ptr() == Py_True);
    else if (PyFloat_Check(any.ptr()))
      push(PyFloat_AS_DOUBLE(any.ptr()));
    else
      return PyLong_Check(any.ptr()) && with_integer(any, push);
    return true;
  }

  void add(nb::handle any) {
    if (add_plain(any)) return;
    if (const std::optional<array_view> array = arrays_.read(any)) return add(*array);
    if (add_plain(without_numpy(any))) return;
    throw nb::type_error(concat("it is a ", nb::inst_name(any).c_str(),
                                ", and not an array with DLPack, a real number or None")
                             .c_str());
  }

  void add(const array_view& array) {
    if (array.is_read_only)
      list.push_back_pointer(static_cast<const void*>(array.address), *array.element);
    else
      list.push_back_pointer(array.address, *array.element);
  }

  /// The last call's memory.
  static inline thread_local jit::arguments spare;

  array_reader arrays_;
  std::optional<CUcontext> callers_;
};

struct extents {
  extents(const char* name, nb::handle given) {
    const auto add = [&](nb::handle any) {
      ++rank;
      if (rank <= 3 && nb::try_cast(any, at[rank - 1])) return;
      throw nb::type_error(concat(name, " is ", nb::repr(given).c_str(),
                                  ", and not one to three integers of 64 bits")
                               .c_str());
    };
    if (given.is_none()) return;
    if (!PyTuple_Check(given.ptr()) && !PyList_Check(given.ptr())) {
      add(given);
    } else {
      for (const nb::handle any : given) add(any);
      if (rank == 0) add(given);
    }
  }

  long long at[3] = {1, 1, 1};
  int rank = 0;
};

const auto& launchable(const auto& kernel) { return kernel; }
jit::specialization launchable(const jit::kernel_template<>& family) { return family(); }

/// What a launch takes by name. One that is not given is `None`.
auto named_in(PyObject* keywords) {
  static const auto names = std::to_array<nb::handle>(
      {PyUnicode_InternFromString("block"), PyUnicode_InternFromString("grid"),
       PyUnicode_InternFromString("cover"), PyUnicode_InternFromString("per_thread"),
       PyUnicode_InternFromString("cluster"), PyUnicode_InternFromString("shared_bytes"),
       PyUnicode_InternFromString("stream")});
  std::array<nb::handle, names.size()> values;
  values.fill(Py_None);
  PyObject* name = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t at = 0; keywords != nullptr && PyDict_Next(keywords, &at, &name, &value) != 0;) {
    auto found = std::ranges::find(names, name, &nb::handle::ptr);
    if (found == names.end())
      found =
          std::ranges::find_if(names, [&](nb::handle any) { return any.equal(nb::handle(name)); });
    if (found == names.end()) {
      throw nb::type_error(concat("a launch takes block, grid, cover, per_thread, cluster, "
                                  "shared_bytes and stream by name, and not ",
                                  nb::repr(name).c_str())
                               .c_str());
    }
    values[static_cast<std::size_t>(found - names.begin())] = value;
  }
  return values;
}

template <class Kernel>
void launch_from(const Kernel& kernel, const nb::tuple& given, PyObject* keywords) {
  const visit inside;
  const auto [block, grid, cover, per_thread, cluster, shared, stream] = named_in(keywords);
  if (block.is_none()) throw nb::type_error("a launch needs a block, as in block=256");
  std::optional<std::size_t> shared_bytes;
  if (!shared.is_none() && !nb::try_cast(shared, shared_bytes.emplace()))
    throw nb::type_error(
        concat("shared_bytes is ", nb::repr(shared).c_str(), ", and not a size").c_str());
  if (grid.is_none() == cover.is_none() || (cover.is_none() && !per_thread.is_none()))
    throw nb::type_error("give either grid, or cover with its per_thread");
  const extents threads("block", block), blocks("cluster", cluster), each("per_thread", per_thread);
  const extents whole = grid.is_none() ? extents("cover", cover) : extents("grid", grid);
  call own(given, stream);
  CUstream on = own.enter();
  const bool is_cover = grid.is_none();

  const nb::gil_scoped_release meanwhile;
  const auto run = [&](const auto& h) {
    launch(on, make_config(h, {.shared_bytes = shared_bytes}), launchable(kernel), own.list);
  };
  // A kernel's ranks are cheaper in a grid that has one axis by its type.
  const auto under_grid = [&](const auto& lower) {
    const auto [x, y, z] = whole.at;
    const auto covering = [&](auto problem) {
      run(problem.per_thread(each.at[0], each.at[1], each.at[2]) & lower);
    };
    if (is_cover)
      return whole.rank == 1 ? covering(echelon::cover(x)) : covering(echelon::cover(x, y, z));
    return whole.rank == 1 ? run(grid_dims(x) & lower) : run(grid_dims(x, y, z) & lower);
  };
  const auto one_block = block_dims(threads.at[0], threads.at[1], threads.at[2]);
  if (blocks.rank == 0) return under_grid(one_block);
  under_grid(cluster_dims(blocks.at[0], blocks.at[1], blocks.at[2]) & one_block);
}

/// Python's own way to `__call__` would take a tenth of a launch.
template <class Kernel>
PyObject* call_directly(PyObject* self, PyObject* given, PyObject* keywords) noexcept {
  try {
    launch_from(nb::cast<const Kernel&>(nb::handle(self)), nb::borrow<nb::tuple>(given), keywords);
    Py_RETURN_NONE;
  } catch (...) {
    // Only a function of nanobind's has its exceptions translated.
    return PyObject_CallNoArgs(nb::cpp_function([] { throw; }).ptr());
  }
}

template <class Kernel>
void add_launch(nb::class_<Kernel>& type) {
#define ECHELON_EXTENTS "typing.SupportsIndex | tuple[typing.SupportsIndex, ...]"
  type.def(
      "__call__",
      [](const Kernel& kernel, const nb::args& given, const nb::kwargs& keywords) {
        launch_from(kernel, given, keywords.ptr());
      },
      nb::sig("def __call__(self, *args: object, block: " ECHELON_EXTENTS ", grid: " ECHELON_EXTENTS
              " | None = None, cover: " ECHELON_EXTENTS
              " | None = None, per_thread: " ECHELON_EXTENTS
              " | None = None, cluster: " ECHELON_EXTENTS
              " | None = None, shared_bytes: int | None = None, stream: object = None) -> None"),
      "Launches it on the arrays' device and current stream, or on `stream`.\n\n"
      "An array becomes a pointer to its element type, and None a null pointer. `grid` counts "
      "blocks,\n"
      "or clusters if there are any. `cover` stands for the smallest grid in which each thread "
      "takes\n"
      "`per_thread` elements.");
#undef ECHELON_EXTENTS
  reinterpret_cast<PyTypeObject*>(type.ptr())->tp_call = call_directly<Kernel>;
}

}  // namespace

void add_launches(nb::class_<jit::kernel<>>& kernel,
                  nb::class_<jit::specialization>& specialization,
                  nb::class_<jit::kernel_template<>>& family) {
  add_launch(kernel);
  add_launch(specialization);
  add_launch(family);
}

}  // namespace echelon::python
