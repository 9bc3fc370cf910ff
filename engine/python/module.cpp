#include "engine/python/module.h"

#include "engine/python/conversions.h"

namespace l1face::python {
namespace {

PyObject* exception_type(Errc code) {
  switch (code) {
    case Errc::invalid_argument:
    case Errc::dimension_mismatch:
    case Errc::bad_format:
    case Errc::wrong_model:
    case Errc::limit_exceeded:
    case Errc::no_usable_face:
      return PyExc_ValueError;
    case Errc::unknown_person:
      return PyExc_KeyError;
    case Errc::not_found:
      return PyExc_FileNotFoundError;
    case Errc::io:
      return PyExc_OSError;
    case Errc::network:
      return PyExc_ConnectionError;
    case Errc::unsupported:
      return PyExc_NotImplementedError;
    case Errc::cancelled:
      break;
  }
  return PyExc_RuntimeError;
}

void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    set_python_error(error);
  }
}

}  // namespace

py::object as_exception(const Error& error) {
  py::object exception = py::handle(exception_type(error.code()))(as_text(error.what()));
  exception.attr("file") = error.file().empty() ? py::none() : py::object(as_text(error.file().native()));
  exception.attr("cause") = as_text(error.cause());
  return exception;
}

void set_python_error(const Error& error) {
  try {
    PyErr_SetObject(exception_type(error.code()), as_exception(error).ptr());
  } catch (py::error_already_set& failure) {
    failure.restore();
  }
}

}  // namespace l1face::python

PYBIND11_MODULE(_core, module) {
  using namespace l1face::python;
  import_numpy();
  py::register_local_exception_translator(translate);
  module.attr("__version__") = L1FACE_VERSION;
  bind_index(module);
  bind_tracker(module);
  bind_models(module);
  bind_gallery(module);
  bind_archive(module);
  bind_collection(module);
  bind_recognizer(module);
  bind_watch(module);
}
