// The engine's values as Python's, and Python's callables as the engine's. Everything here needs the GIL, but the
// functions that it returns take it themselves.
#pragma once

#include <l1face/geometry.h>
#include <l1face/image.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>
#include <pybind11/typing.h>

#include "engine/python/arrays.h"

namespace l1face::python {
namespace fs = std::filesystem;

/// Runs `work` without the GIL.
template <class Work>
auto released(Work work) {
  const py::gil_scoped_release gil;
  return work();
}

/// Lets Ctrl-C stop work that has released the GIL.
void raise_pending_signals(double share);
/// That, and a call of `progress` unless it is None. Both arguments must outlive their sinks.
ProgressSink as_progress_sink(const Progress& progress);
WarningSink as_warning_sink(const Warn& warn);
ErrorSink as_error_sink(const Warn& warn);

/// From what _pictures.for_core() returns.
ImageView view_of(const py::tuple& picture);

py::tuple as_tuple(const Box& box);
py::tuple as_tuple(const Landmarks& landmarks);
Floats as_numpy(std::span<const float> values, std::initializer_list<Py_ssize_t> shape);
Floats as_rows_of(std::span<const float> values, size_t width);
/// 0.01 for 0.01F, which as a double would show as 0.009999999776.
py::float_ as_decimal(float value);
/// A file's name, or a message that quotes one, which need not be UTF-8.
py::str as_text(std::string_view bytes);
inline py::str as_path(const fs::path& file) { return as_text(file.native()); }

template <class Values, class Convert>
auto as_list(const Values& values, Convert convert) {
  py::typing::List<decltype(convert(*values.begin()))> list;
  for (const auto& value : values) list.append(convert(value));
  return list;
}

}  // namespace l1face::python
