// The engine's classes, bare. The package's Python files give them their documented form.
#include <l1face/scan.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "engine/python/arrays.h"

namespace l1face::python {
namespace {
namespace fs = std::filesystem;

/// Lets Ctrl-C stop work that has released the GIL.
void raise_pending_signals(double /*share*/) {
  const py::gil_scoped_acquire held;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

/// Messages quote file names, which need not be UTF-8.
WarningSink as_warning_sink(const py::function& warn) {
  return [&warn](const std::string& message) {
    const py::gil_scoped_acquire held;
    warn(py::bytes(message));
  };
}

/// Runs `work` without the GIL.
template <class Work>
auto released(Work work) {
  const py::gil_scoped_release gil;
  return work();
}

/// Each plane is a uint8 array of rows, whose samples follow each other without gaps.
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

py::tuple as_tuple(const FrameResult& frame) {
  py::list faces;
  for (const TrackedFace& face : frame.faces)
    faces.append(py::make_tuple(face.track, as_tuple(face.box), face.name, face.unknown, face.score));
  return py::make_tuple(frame.frame, frame.time, faces);
}

py::object as_numpy(std::span<const float> values, std::initializer_list<Py_ssize_t> shape) {
  const Array<float> array = new_array<float>(shape);
  std::ranges::copy(values, array.values.begin());
  return array.object;
}

Models load_models(const std::string& pack, const std::optional<fs::path>& folder, bool download,
                   std::optional<bool> int8, const py::function& warn) {
  ModelOptions options{pack, folder.value_or(""), download};
  if (int8) options.precision = *int8 ? Precision::int8 : Precision::fp32;
  options.progress = [](const std::string& /*file*/, uint64_t /*done*/, uint64_t /*total*/) {
    raise_pending_signals(0);
  };
  options.warn = as_warning_sink(warn);
  return released([&] { return Models(options); });
}

void bind_gallery(py::module_& module) {
  py::class_<Models>(module, "Models")
      .def(py::init(&load_models))
      .def_property_readonly("name", &Models::name)
      .def_property_readonly("embedder_hash", &Models::embedder_hash)
      .def_property_readonly("dim", &Models::dim)
      .def_property_readonly("pair_threshold", &Models::pair_threshold);

  const auto enroll = [](Gallery& gallery, const std::string& name, const auto& source, bool crops,
                         const py::function& warn) {
    return released(
        [&] { return gallery.enroll(name, source, {crops, as_warning_sink(warn), raise_pending_signals}); });
  };
  py::class_<Gallery>(module, "Gallery")
      .def(py::init(
          [](const fs::path& file, const Models& models) { return released([&] { return Gallery(file, models); }); }))
      .def_static("in_memory", &Gallery::in_memory)
      .def_static("default_file", &Gallery::default_file)
      .def("enroll_file", [=](Gallery& gallery, const std::string& name, const fs::path& file, bool crops,
                              const py::function& warn) { return enroll(gallery, name, file, crops, warn); })
      .def("enroll_picture",
           [=](Gallery& gallery, const std::string& name, const py::tuple& picture, bool crops,
               const py::function& warn) { return enroll(gallery, name, view_of(picture), crops, warn); })
      .def("add",
           [](Gallery& gallery, const std::vector<std::string>& names, const py::object& rows) {
             const Array<const float> vectors = as_rows(rows, gallery.models().dim(), "vectors");
             return released([&] { return gallery.add(names, vectors.values); });
           })
      .def("people",
           [](const Gallery& gallery) {
             py::dict people;
             for (const Person& person : released([&] { return gallery.people(); }))
               people[py::str(person.name)] = person.templates;
             return people;
           })
      .def("vectors",
           [](const Gallery& gallery) {
             const NamedVectors all = released([&] { return gallery.vectors(); });
             const auto dim = static_cast<Py_ssize_t>(gallery.models().dim());
             return py::make_tuple(all.names, as_numpy(all.vectors, {std::ssize(all.names), dim}));
           })
      .def("rename", &Gallery::rename, WithoutGil())
      .def("merge", &Gallery::merge, WithoutGil())
      .def("forget", &Gallery::forget, WithoutGil())
      .def("threshold", &Gallery::threshold, WithoutGil())
      .def("refresh", &Gallery::refresh, WithoutGil());
}

py::list identify(Recognizer& recognizer, const py::tuple& picture) {
  const ImageView view = view_of(picture);
  py::list faces;
  for (const IdentifiedFace& face : released([&] { return recognizer.identify(view); })) {
    py::list landmarks;
    for (const Point& point : face.landmarks) landmarks.append(py::make_tuple(point.x, point.y));
    faces.append(py::make_tuple(as_tuple(face.box), face.name, face.score, face.confidence, py::tuple(landmarks),
                                as_numpy(face.embedding, {std::ssize(face.embedding)})));
  }
  return faces;
}

void bind_recognizer(py::module_& module) {
  py::class_<RecognizerOptions>(module, "Options")
      .def(py::init([](float false_alarm, std::optional<float> threshold, std::optional<float> min_face, bool fast) {
        return RecognizerOptions{false_alarm, threshold, min_face, fast ? SearchMode::fast : SearchMode::exact};
      }));

  py::class_<Recognizer>(module, "Recognizer")
      .def(py::init<const Gallery&, const RecognizerOptions&>())
      .def("identify", identify)
      .def("track",
           [](Recognizer& recognizer, const py::tuple& picture, double time) {
             const ImageView view = view_of(picture);
             return as_tuple(released([&] { return recognizer.track(view, time); }));
           })
      .def("reset", &Recognizer::reset, WithoutGil());
}

void bind_files(py::module_& module) {
  py::class_<Scan>(module, "Scan")
      .def(py::init([](const fs::path& file, const Gallery& gallery, const RecognizerOptions& options, double from,
                       double to, double fps) {
        return released([&] { return Scan(file, gallery, {options, from, to, fps, raise_pending_signals}); });
      }))
      .def("next",
           [](Scan& scan) -> py::object {
             const std::optional<FrameResult> frame = released([&] { return scan.next(); });
             return frame ? py::object(as_tuple(*frame)) : py::none();
           })
      .def("damage", [](const Scan& scan) { return py::bytes(scan.damage().value_or("")); });

  module.def("list_media", [](const fs::path& folder, const py::function& warn) {
    py::list files;
    for (const fs::path& file : released([&] { return list_media(folder, as_warning_sink(warn)); }))
      files.append(py::bytes(file.native()));
    return files;
  });
  module.def("load_photo", [](const fs::path& file) {
    const Image photo = released([&] { return load_photo(file); });
    const Array<uint8_t> bgr = new_array<uint8_t>({photo.height(), photo.width(), 3});
    std::copy_n(photo.view().planes[0].data, bgr.values.size(), bgr.values.begin());
    return bgr.object;
  });
}

}  // namespace

void bind_faces(py::module_& module) {
  bind_gallery(module);
  bind_recognizer(module);
  bind_files(module);
}

}  // namespace l1face::python
