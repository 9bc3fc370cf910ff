// The parts of the extension module l1face._core: each in a file of its own.
#pragma once

#include <l1face/error.h>
#include <pybind11/pybind11.h>

namespace l1face::python {
namespace py = pybind11;

using WithoutGil = py::call_guard<py::gil_scoped_release>;

void bind_index(py::module_& module);
void bind_tracker(py::module_& module);
void bind_faces(py::module_& module);

/// Sets the Python exception that fits the error's code.
void set_python_error(const Error& error);

}  // namespace l1face::python
