#include "engine/python/conversions.h"

namespace l1face::python {

void raise_pending_signals(double /*share*/) {
  const py::gil_scoped_acquire held;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

ProgressSink as_progress_sink(const Progress& progress) {
  // The engine may report each of a million steps, and taking the GIL from a busy thread costs milliseconds.
  constexpr std::chrono::milliseconds kInterval{40};
  return [&progress, kInterval, due = std::chrono::steady_clock::time_point()](double share) mutable {
    if (std::chrono::steady_clock::now() < due) return;
    const py::gil_scoped_acquire held;
    raise_pending_signals(share);
    if (!progress.is_none()) progress(share);
    due = std::chrono::steady_clock::now() + kInterval;
  };
}

WarningSink as_warning_sink(const Warn& warn) {
  return [&warn](const std::string& message) {
    const py::gil_scoped_acquire held;
    warn(as_text(message));
  };
}

ErrorSink as_error_sink(const Warn& warn) {
  return [tell = as_warning_sink(warn)](const Error& error) { tell(error.what()); };
}

// Each plane is a uint8 array of rows, whose samples follow each other without gaps.
ImageView view_of(const py::tuple& picture) {
  ImageView view{static_cast<PixelFormat>(picture[0].cast<int>()), picture[1].cast<int>(), picture[2].cast<int>()};
  view.colour = {static_cast<ColourSpace::Matrix>(picture[3].cast<int>()), picture[4].cast<bool>()};
  for (size_t i = 0; const py::handle plane : picture[5]) {
    const py::buffer_info rows = py::reinterpret_borrow<py::buffer>(plane).request();
    view.planes.at(i++) = {static_cast<const uint8_t*>(rows.ptr), rows.strides.at(0)};
  }
  return view;
}

py::tuple as_tuple(const Box& box) { return py::make_tuple(box.x, box.y, box.width, box.height); }

py::tuple as_tuple(const Landmarks& landmarks) {
  return as_list(landmarks, [](Point point) { return py::make_tuple(point.x, point.y); });
}

Floats as_numpy(std::span<const float> values, std::initializer_list<Py_ssize_t> shape) {
  const Array<float> array = new_array<float>(shape);
  std::ranges::copy(values, array.values.begin());
  return array.object;
}

Floats as_rows_of(std::span<const float> values, size_t width) {
  return as_numpy(values, {static_cast<Py_ssize_t>(values.size() / width), static_cast<Py_ssize_t>(width)});
}

py::float_ as_decimal(float value) {
  return py::module_::import("builtins").attr("round")(value, std::numeric_limits<float>::digits10);
}

py::str as_text(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeFSDefaultAndSize(bytes.data(), static_cast<Py_ssize_t>(bytes.size()));
  if (text == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(text);
}

}  // namespace l1face::python
