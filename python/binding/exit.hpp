#pragma once

// Python ends a daemon thread by unwinding it wherever it is, and NVRTC's statics go while it may
// be compiling. So the exit waits until no other thread is inside echelon, and lets none in again.

#include <nanobind/nanobind.h>

namespace echelon::python {

/// A call into echelon. It begins and ends with the GIL held, and raises `SystemExit` on a thread
/// that the exit has overtaken.
struct visit {
  visit();
  visit(const visit&) = delete;
  visit& operator=(const visit&) = delete;
  ~visit();
};

void watch_exit();

}  // namespace echelon::python
