#include <l1face/models.h>

#include "engine/python/results.h"

namespace l1face::python {
namespace {

Models load_models(const py::bytes& pack, const std::optional<fs::path>& folder, bool download,
                   std::optional<bool> int8, std::optional<std::string> calibration, const Warn& warn) {
  ModelOptions options{pack, folder.value_or(""), download};
  if (int8) options.precision = *int8 ? Precision::int8 : Precision::fp32;
  options.progress = [](const std::string& /*file*/, uint64_t /*done*/, uint64_t /*total*/) {
    raise_pending_signals(0);
  };
  options.calibration = std::move(calibration);
  options.warn = as_warning_sink(warn);
  return released([&] { return Models(options); });
}

auto detect_faces(const Models& models, const py::tuple& picture, float min_confidence) {
  const ImageView view = view_of(picture);
  return as_results(released([&] { return models.detect(view, min_confidence); }));
}

/// `Outline` is a Box or Landmarks, which are made of floats alone.
template <class Outline>
Floats embed_places(const Models& models, const py::tuple& picture, const ArrayLike& rows) {
  const ImageView view = view_of(picture);
  const Array<const float> values = as_rows(rows, sizeof(Outline) / sizeof(float), "faces");
  std::vector<Outline> places(values.values.size_bytes() / sizeof(Outline));
  std::ranges::copy(std::as_bytes(values.values), std::as_writable_bytes(std::span(places)).begin());
  return as_rows_of(released([&] { return models.embed(view, places); }), models.dim());
}

Floats embed_crops(const Models& models, const std::vector<py::tuple>& crops) {
  std::vector<ImageView> views(crops.size());
  std::ranges::transform(crops, views.begin(), view_of);
  return as_rows_of(released([&] { return models.embed_aligned(views); }), models.dim());
}

Floats embed_files(const Models& models, const std::vector<fs::path>& photos, bool central, int threads,
                   const Progress& progress, const Warn& warn) {
  std::vector<float> rows(photos.size() * models.dim());
  const WarningSink tell = as_warning_sink(warn);
  const PhotoOptions options{central ? FaceChoice::central : FaceChoice::largest, threads, as_progress_sink(progress)};
  released([&] {
    models.embed_photos(photos, options, [&](size_t i, const PhotoEmbedding& photo) {
      std::ranges::copy(photo.vector, &rows[i * models.dim()]);
      if (photo.vector.empty()) tell(photo.error ? photo.error->what() : photos[i].string() + ": no face was found");
    });
  });
  return as_rows_of(rows, models.dim());
}

auto verify_pictures(const Models& models, const py::tuple& a, const py::tuple& b, std::optional<float> threshold) {
  const std::array views{view_of(a), view_of(b)};
  return as_result(released([&] { return models.verify(views[0], views[1], threshold); }));
}

auto calibrate_on(const Models& models, const fs::path& folder, const std::optional<fs::path>& curves, int threads,
                  const Progress& progress, const Warn& warn) {
  const CalibrateOptions options{curves.value_or(""), threads, as_progress_sink(progress), as_error_sink(warn)};
  return as_result(released([&] { return calibrate(models, folder, options); }));
}

}  // namespace

void bind_models(py::module_& module) {
  module.attr("DEFAULT_MIN_CONFIDENCE") = as_decimal(kDefaultMinConfidence);
  py::class_<Models>(module, "Models")
      .def(py::init(&load_models))
      .def_property_readonly("name", &Models::name)
      .def_property_readonly("runs_int8",
                             [](const Models& models) {
                               const RuntimeInfo runtime = models.runtime();
                               return runtime.detector == Precision::int8 && runtime.embedder == Precision::int8;
                             })
      .def_property_readonly("embedder_hash", &Models::embedder_hash)
      .def_property_readonly("dim", &Models::dim)
      .def_property_readonly("pair_threshold", &Models::pair_threshold)
      .def_property_readonly("crop_size", &Models::crop_size)
      .def_property_readonly("calibration", &Models::calibration)
      .def("detect", detect_faces)
      .def("embed_landmarks", embed_places<Landmarks>)
      .def("embed_boxes", embed_places<Box>)
      .def("embed_aligned", embed_crops)
      .def("embed_photos", embed_files)
      .def("verify", verify_pictures)
      .def("calibrate", calibrate_on)
      .def("try_int8", try_int8<Models>);
}

}  // namespace l1face::python
