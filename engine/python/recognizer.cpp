#include <l1face/archive_options.h>
#include <l1face/scan.h>

#include "engine/python/results.h"

namespace l1face::python {
namespace {

auto identify(Recognizer& recognizer, const py::tuple& picture) {
  const ImageView view = view_of(picture);
  return as_results(released([&] { return recognizer.identify(view); }));
}

Hinted<"numpy.typing.NDArray[numpy.uint8]"> as_bgr_array(const Image& photo) {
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
             return as_result(released([&] { return recognizer.track(view, time); }), py::none());
           })
      .def("reset", &Recognizer::reset, WithoutGil());

  py::class_<Scan>(module, "Scan")
      .def(py::init(
          [](const fs::path& file, const Gallery& gallery, const NamingOptions& naming, const ScanSettings& read) {
            return released([&] { return Scan(file, gallery, naming, read, raise_pending_signals); });
          }))
      .def("next",
           [](Scan& scan, const py::str& source) {
             const std::optional<FrameResult> frame = released([&] { return scan.next(); });
             return frame ? std::optional(as_result(*frame, source)) : std::nullopt;
           })
      .def("damage", [](const Scan& scan) { return as_text(scan.damage() ? scan.damage()->what() : ""); });

  module.def("list_media", [](const fs::path& folder, const Warn& warn) {
    return as_list(released([&] { return list_media(folder, as_error_sink(warn)); }), as_path);
  });
  module.def("load_photo",
             [](const fs::path& file) { return as_bgr_array(released([&] { return load_photo(file); })); });
  module.def("decode_photo", [](const py::bytes& content) {
    const std::string_view bytes = content;
    return as_bgr_array(released([&] { return decode_photo(bytes); }));
  });
}

}  // namespace l1face::python
