#include "exit.hpp"

#include <pthread.h>

#include <chrono>
#include <optional>
#include <thread>

namespace echelon::python {
namespace {

namespace nb = nanobind;

// Under the GIL.
int visits = 0;
std::optional<std::thread::id> exiting;

void await_visits() {
  exiting = std::this_thread::get_id();
  while (visits > 0) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const nb::gil_scoped_release meanwhile;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

visit::visit() {
  if (exiting && exiting != std::this_thread::get_id()) {
    PyErr_SetNone(PyExc_SystemExit);
    throw nb::python_error();
  }
  ++visits;
}

visit::~visit() { --visits; }

void watch_exit() {
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(await_visits));
  // A child has none of the other threads.
  pthread_atfork(nullptr, nullptr, [] { visits = 0; });
}

}  // namespace echelon::python
