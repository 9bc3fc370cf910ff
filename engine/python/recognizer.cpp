#include <l1face/archive_options.h>
#include <l1face/scan.h>

#include "engine/python/conversions.h"

namespace l1face::python {
namespace {

py::tuple frame_tuple(const FrameResult& frame) {
  const py::list faces = as_list(frame.faces, [](const TrackedFace& face) {
    const py::bytes embedding(reinterpret_cast<const char*>(face.embedding.data()),
                              face.embedding.size() * sizeof(float));
    return py::make_tuple(face.track, as_tuple(face.box), face.name, face.unknown, face.score, face.confidence,
                          face.quality, as_tuple(face.landmarks), embedding);
  });
  return py::make_tuple(frame.frame, frame.time, faces);
}

py::list identify(Recognizer& recognizer, const py::tuple& picture) {
  const ImageView view = view_of(picture);
  return as_list(released([&] { return recognizer.identify(view); }), [](const IdentifiedFace& face) {
    return py::make_tuple(as_tuple(face.box), face.name, face.score, face.confidence, as_tuple(face.landmarks),
                          as_numpy(face.embedding, {std::ssize(face.embedding)}), face.quality);
  });
}

py::object as_bgr_array(const Image& photo) {
  const Array<uint8_t> bgr = new_array<uint8_t>({photo.height(), photo.width(), 3});
  std::copy_n(photo.view().planes[0].data, bgr.values.size(), bgr.values.begin());
  return bgr.object;
}

}  // namespace

void bind_recognizer(py::module_& module) {
  py::class_<Recognizer>(module, "Recognizer")
      .def(py::init([](const Gallery& gallery, const NamingOptions& naming, std::optional<float> min_face) {
        return released([&] { return Recognizer(gallery, naming, min_face); });
      }))
      .def("identify", identify)
      .def("track",
           [](Recognizer& recognizer, const py::tuple& picture, double time) {
             const ImageView view = view_of(picture);
             return frame_tuple(released([&] { return recognizer.track(view, time); }));
           })
      .def("reset", &Recognizer::reset, WithoutGil());

  py::class_<Scan>(module, "Scan")
      .def(py::init(
          [](const fs::path& file, const Gallery& gallery, const NamingOptions& naming, const ScanSettings& read) {
            return released([&] { return Scan(file, gallery, naming, read, raise_pending_signals); });
          }))
      .def("next",
           [](Scan& scan) -> py::object {
             const std::optional<FrameResult> frame = released([&] { return scan.next(); });
             return frame ? py::object(frame_tuple(*frame)) : py::none();
           })
      .def("damage", [](const Scan& scan) { return as_text(scan.damage() ? scan.damage()->what() : ""); });

  module.def("list_media", [](const fs::path& folder, const py::function& warn) {
    return as_list(released([&] { return list_media(folder, as_error_sink(warn)); }),
                   [](const fs::path& file) { return as_text(file.native()); });
  });
  module.def("load_photo",
             [](const fs::path& file) { return as_bgr_array(released([&] { return load_photo(file); })); });
  module.def("decode_photo",
             [](std::string_view bytes) { return as_bgr_array(released([&] { return decode_photo(bytes); })); });
}

}  // namespace l1face::python
