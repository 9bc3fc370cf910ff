// Methods on CPython's vectorcall convention, for the calls that are so short that pybind11's dispatch would show.
#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "engine/python/module.h"

namespace l1face::python {

/// The arguments of one call, as CPython passes them.
struct FastCall {
  py::handle self;
  PyObject* const* values;  ///< The positional arguments, then one for each keyword.
  size_t positional;
  PyObject* keywords;  ///< A tuple of names, or null.

  /// Puts the arguments in the order of `names`. One that was left out is null; the first `required` may not be.
  template <size_t N>
  std::array<py::handle, N> arguments(const char* method, const std::array<const char*, N>& names,
                                      size_t required) const {
    const auto refuse = [&](const std::string& why) { return py::type_error(std::string(method) + "() " + why); };
    if (positional > N) throw refuse("takes at most " + std::to_string(N) + " arguments");
    std::array<py::handle, N> bound;
    std::copy_n(values, positional, bound.begin());
    for (Py_ssize_t i = 0; keywords != nullptr && i < PyTuple_GET_SIZE(keywords); ++i) {
      PyObject* keyword = PyTuple_GET_ITEM(keywords, i);
      size_t place = 0;
      while (place < N && PyUnicode_CompareWithASCIIString(keyword, names[place]) != 0) ++place;
      if (place == N) throw refuse("got an unexpected keyword argument " + std::string(py::repr(keyword)));
      if (bound[place]) throw refuse("got multiple values for argument " + std::string(py::repr(keyword)));
      bound[place] = values[positional + i];
    }
    for (size_t place = 0; place < required; ++place)
      if (!bound[place]) throw refuse(std::string("is missing the argument '") + names[place] + "'");
    return bound;
  }
};

using FastMethod = py::object(const FastCall&);

template <FastMethod* method>
PyObject* call_fast_method(PyObject* self, PyObject* const* values, Py_ssize_t positional, PyObject* keywords) {
  try {
    return method({self, values, static_cast<size_t>(positional), keywords}).release().ptr();
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const py::builtin_exception& error) {
    error.set_error();
  } catch (const Error& error) {
    set_python_error(error);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

/// Adds `method` to a bound class. Both texts must be literals, and `doc` opens with "name($self, ...)\n--\n\n".
template <FastMethod* method>
void def_fast_method(py::handle type, const char* name, const char* doc) {
  // CPython keeps every kind of method under one pointer type; the flags tell it the real one.
  const auto entry = reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(&call_fast_method<method>));
  static PyMethodDef definition{name, entry, METH_FASTCALL | METH_KEYWORDS, doc};
  PyObject* descriptor = PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &definition);
  if (descriptor == nullptr) throw py::error_already_set();
  type.attr(name) = py::reinterpret_steal<py::object>(descriptor);
}

}  // namespace l1face::python
