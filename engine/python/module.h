// The parts of the extension module l1face._core: each in a file of its own.
#pragma once

#include <l1face/error.h>

#include "engine/python/hinted.h"

namespace l1face::python {

using WithoutGil = py::call_guard<py::gil_scoped_release>;

void bind_index(py::module_& module);
void bind_tracker(py::module_& module);
// These are the engine's classes, bare. The package's Python files give them their documented form.
void bind_models(py::module_& module);
void bind_gallery(py::module_& module);
void bind_recognizer(py::module_& module);
void bind_archive(py::module_& module);
void bind_collection(py::module_& module);
void bind_watch(py::module_& module);

/// The Python exception that fits the error's code, with its `file` and `cause` as attributes.
py::object as_exception(const Error& error);
void set_python_error(const Error& error);

}  // namespace l1face::python
