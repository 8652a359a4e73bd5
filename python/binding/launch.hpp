#pragma once

#include <nanobind/nanobind.h>

#include <echelon/error.hpp>
#include <echelon/jit/program.hpp>

namespace echelon::python {

namespace nb = nanobind;

/// Makes each of the three callable as a launch.
void add_launches(nb::class_<jit::kernel<>>& kernel,
                  nb::class_<jit::specialization>& specialization,
                  nb::class_<jit::kernel_template<>>& family);

/// Python's own value for one of NumPy's numbers. Any other object stays as it is.
inline nb::object without_numpy(nb::handle object) {
  const bool is_scalar =
      nb::hasattr(object, "item") && nb::getattr(object, "ndim", nb::none()).equal(nb::int_(0));
  return is_scalar ? object.attr("item")() : nb::borrow(object);
}

/// Calls `use` with the integer as a `long long`, or if it is larger as an unsigned one. False for
/// an object that is no integer.
bool with_integer(nb::handle object, auto use) {
  if (PyIndex_Check(object.ptr()) == 0) return false;
  const auto whole = nb::steal(PyNumber_Index(object.ptr()));
  if (!whole.is_valid()) throw nb::python_error();
  if (long long value = 0; nb::try_cast(whole, value))
    use(value);
  else if (unsigned long long large = 0; nb::try_cast(whole, large))
    use(large);
  else
    throw nb::value_error("it does not fit 64 bits");
  return true;
}

/// Runs `convert`, and puts the name that `subject` gives ahead of the message of a refusal.
template <class Subject, class Convert>
void naming(Subject subject, Convert convert) try {
  convert();
} catch (const nb::builtin_exception& refusal) {
  throw nb::builtin_exception(refusal.type(), (subject() + ": " + refusal.what()).c_str());
} catch (const error& refusal) {
  throw error(subject() + ": " + refusal.what());
} catch (nb::python_error& failure) {
  if (!failure.matches(PyExc_Exception)) throw;
  const std::string cause = nb::str(failure.value()).c_str();
  nb::raise_from(failure, PyExc_TypeError, "%s: %s", subject().c_str(),
                 cause.substr(0, cause.find('\n')).c_str());
}

}  // namespace echelon::python
