#include "engine/python/results.h"

#include <pybind11/gil_safe_call_once.h>

namespace l1face::python {
namespace {

using py::literals::operator""_a;

py::object from_results(const char* name) { return py::module_::import("l1face._results").attr(name); }

/// A frozen dataclass with slots. Filling those takes a third of the time of its __init__().
class Dataclass {
 public:
  Dataclass(const char* name, std::initializer_list<py::arg_v> fields)
      : type_(from_results(name)), slots_(type_.attr("__slots__")) {
    const py::tuple given = as_list(fields, [](const py::arg_v& field) { return py::str(field.name); });
    if (!given.equal(slots_)) throw py::type_error(std::string("the engine has other fields than ") + name);
  }

  py::object make(std::initializer_list<py::arg_v> fields) const {
    auto made = py::reinterpret_steal<py::object>(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type_.ptr()), 0));
    for (Py_ssize_t i = 0; const py::arg_v& field : fields) {
      if (!made || PyObject_GenericSetAttr(made.ptr(), PyTuple_GET_ITEM(slots_.ptr(), i++), field.value.ptr()) != 0)
        throw py::error_already_set();
    }
    return made;
  }

 private:
  py::object type_;
  py::tuple slots_;
};

template <Hint kName>
Result<kName> make(std::initializer_list<py::arg_v> fields) {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<Dataclass> type;
  return {type.call_once_and_store_result([&] { return Dataclass(kName.text, fields); }).get_stored().make(fields)};
}

std::optional<int64_t> unless_zero(int64_t number) { return number != 0 ? std::optional(number) : std::nullopt; }

py::object text_if_any(const std::optional<std::string>& text) {
  return text ? py::object(as_text(*text)) : py::none();
}

py::tuple as_exceptions(const std::vector<Error>& errors) { return as_list(errors, as_exception); }

py::object as_datetime(std::chrono::system_clock::time_point time) {
  const py::module_ datetime = py::module_::import("datetime");
  const std::chrono::duration<double> seconds = time.time_since_epoch();
  return datetime.attr("datetime").attr("fromtimestamp")(seconds.count(), datetime.attr("UTC"));
}

py::object shared_array(std::span<const float> values) {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::object> share;
  return share.call_once_and_store_result([] { return from_results("_shared"); })
      .get_stored()(py::bytes(reinterpret_cast<const char*>(values.data()), values.size_bytes()));
}

Result<"TrackedFace"> as_tracked_face(const TrackedFace& face) {
  return make<"TrackedFace">({"track"_a = face.track, "box"_a = as_tuple(face.box), "name"_a = text_if_any(face.name),
                              "unknown"_a = unless_zero(face.unknown), "score"_a = face.score,
                              "confidence"_a = face.confidence, "quality"_a = face.quality,
                              "landmarks"_a = as_tuple(face.landmarks), "embedding"_a = shared_array(face.embedding),
                              "maybe"_a = text_if_any(face.maybe)});
}

}  // namespace

Result<"DetectedFace"> as_result(const DetectedFace& face) {
  return make<"DetectedFace">({"box"_a = as_tuple(face.box), "confidence"_a = face.confidence,
                               "quality"_a = face.quality, "landmarks"_a = as_tuple(face.landmarks)});
}

Result<"Face"> as_result(const IdentifiedFace& face) {
  return make<"Face">({"box"_a = as_tuple(face.box), "name"_a = text_if_any(face.name), "score"_a = face.score,
                       "confidence"_a = face.confidence, "landmarks"_a = as_tuple(face.landmarks),
                       "embedding"_a = as_numpy(face.embedding, {std::ssize(face.embedding)}),
                       "quality"_a = face.quality, "maybe"_a = text_if_any(face.maybe)});
}

Result<"Frame"> as_result(const FrameResult& frame, const py::object& source) {
  return make<"Frame">({"source"_a = source, "frame"_a = frame.frame, "time"_a = frame.time,
                        "faces"_a = py::tuple(as_list(frame.faces, as_tracked_face))});
}

Result<"Verification"> as_result(const Verification& verification) {
  return make<"Verification">({"score"_a = verification.score, "same"_a = verification.same});
}

Result<"Template"> as_result(const PersonTemplate& face) {
  return make<"Template">({"id"_a = face.id, "source"_a = as_text(face.source),
                           "vector"_a = as_numpy(face.vector, {std::ssize(face.vector)}),
                           "jpeg"_a = face.jpeg.empty() ? py::object(py::none()) : py::bytes(face.jpeg)});
}

Result<"EnrolmentDoubt"> as_result(const EnrolmentDoubt& doubt) {
  constexpr std::array kKinds{"unlike_their_others", "dark_glasses", "lookalike"};
  const bool has_cosine = doubt.kind != EnrolmentDoubt::Kind::dark_glasses;
  return make<"EnrolmentDoubt">(
      {"kind"_a = kKinds.at(static_cast<size_t>(doubt.kind)), "template"_a = doubt.template_id,
       "other"_a = doubt.other.empty() ? py::object(py::none()) : as_text(doubt.other),
       "cosine"_a = has_cosine ? std::optional(doubt.cosine) : std::nullopt, "message"_a = as_text(doubt.message)});
}

Result<"Enrolment"> as_result(const Enrolment& enrolment) {
  return make<"Enrolment">({"name"_a = as_text(enrolment.name), "added"_a = enrolment.added,
                            "repeated"_a = enrolment.repeated, "failures"_a = as_exceptions(enrolment.failures),
                            "templates"_a = py::tuple(py::cast(enrolment.templates)),
                            "doubts"_a = py::tuple(as_results(enrolment.doubts))});
}

Result<"Doubts"> as_result(const Doubts& doubts) {
  const auto pair = [](const Lookalikes& it) { return py::make_tuple(it.first, it.second, it.cosine); };
  const auto stray = [](const Stray& it) { return py::make_tuple(it.name, it.id, it.cosine); };
  return make<"Doubts">(
      {"lookalikes"_a = as_list(doubts.lookalikes, pair), "strays"_a = as_list(doubts.strays, stray)});
}

Result<"Calibration"> as_result(const CalibrationResult& calibration) {
  py::dict thresholds;
  for (const CalibrationResult::Row& row : calibration.thresholds) thresholds[py::int_(row.templates)] = row.threshold;
  return make<"Calibration">({"people"_a = calibration.people, "photos"_a = calibration.photos.size(),
                              "thresholds"_a = thresholds,
                              "most_alike"_a = py::tuple(as_list(calibration.most_alike, as_path)),
                              "file"_a = as_path(calibration.file), "curves"_a = as_path(calibration.curves)});
}

Result<"Store"> as_result(const StoreReport& store) {
  return make<"Store">({"file"_a = as_path(store.file), "is_history"_a = store.is_history, "faces"_a = store.faces,
                        "pictures"_a = py::tuple(as_list(store.pictures, as_path)),
                        "problem"_a = store.problem ? as_exception(*store.problem) : py::none(),
                        "maybe"_a = store.maybe});
}

Result<"Forgetting"> as_result(const Forgetting& forgetting) {
  return make<"Forgetting">(
      {"templates"_a = forgetting.templates, "stores"_a = py::tuple(as_results(forgetting.stores))});
}

Result<"Added"> as_result(const AddResult& added) {
  return make<"Added">({"files"_a = added.files.size(), "decoded"_a = added.decoded, "older"_a = added.older,
                        "damaged"_a = as_exceptions(added.damaged), "failures"_a = as_exceptions(added.failures),
                        "passed_over"_a = as_exceptions(added.passed_over), "away"_a = as_exceptions(added.away)});
}

Result<"Appearance"> as_result(const Appearance& row) {
  return make<"Appearance">({"file"_a = as_path(row.file), "person"_a = as_text(row.person()), "start"_a = row.start,
                             "end"_a = row.end, "score"_a = row.score, "name"_a = text_if_any(row.name),
                             "unknown"_a = unless_zero(row.unknown), "track"_a = row.track,
                             "maybe"_a = text_if_any(row.maybe)});
}

Result<"Suggestion"> as_result(const Suggestion& suggestion) {
  return make<"Suggestion">({"unknown"_a = suggestion.unknown, "name"_a = text_if_any(suggestion.name),
                             "other_unknown"_a = unless_zero(suggestion.other_unknown), "score"_a = suggestion.score,
                             "track"_a = suggestion.track, "other_track"_a = unless_zero(suggestion.other_track)});
}

Result<"Erasure"> as_result(const Erasure& erasure) {
  return make<"Erasure">({"id"_a = erasure.id, "time"_a = as_datetime(erasure.time),
                          "files"_a = py::tuple(as_list(erasure.files, as_path))});
}

Result<"Profile"> as_result(const Profile& profile) {
  return make<"Profile">({"person"_a = as_text(profile.label()), "faces"_a = profile.faces, "files"_a = profile.files,
                          "seconds"_a = profile.seconds, "name"_a = text_if_any(profile.name),
                          "unknown"_a = unless_zero(profile.unknown), "hidden"_a = profile.is_hidden,
                          "recognisable"_a = profile.is_recognisable, "track"_a = unless_zero(profile.best_track),
                          "maybe"_a = text_if_any(profile.maybe)});
}

Result<"Stranger"> as_stranger(const Profile& profile) {
  return make<"Stranger">({"unknown"_a = profile.unknown, "seconds"_a = profile.seconds, "files"_a = profile.files,
                           "track"_a = profile.best_track, "recognisable"_a = profile.is_recognisable,
                           "maybe"_a = text_if_any(profile.maybe)});
}

Result<"ScreenTime"> as_screen_time(const Profile& profile) {
  return make<"ScreenTime">({"person"_a = as_text(profile.label()), "seconds"_a = profile.seconds,
                             "videos"_a = profile.files - profile.photos, "photos"_a = profile.photos});
}

Result<"SeenFace"> as_result(const SeenFace& face) {
  return make<"SeenFace">({"track"_a = face.id, "file"_a = as_path(face.path), "time"_a = face.time,
                           "score"_a = face.score, "confirmed"_a = face.is_confirmed});
}

Result<"Tag"> as_result(const TaggedFace& tag, const fs::path& file) {
  return make<"Tag">({"name"_a = as_text(tag.name), "file"_a = as_path(file), "track"_a = unless_zero(tag.face),
                      "box"_a = as_tuple(tag.box)});
}

Result<"Masks"> as_result(const MaskedFrame& frame) {
  const auto all = [](const std::vector<Box>& boxes) {
    return py::tuple(as_list(boxes, [](const Box& box) { return as_tuple(box); }));
  };
  return make<"Masks">(
      {"time"_a = frame.time, "hidden"_a = all(frame.masks.hidden), "clear"_a = all(frame.masks.clear)});
}

Result<"Question"> as_result(const Question& question) {
  return make<"Question">({"stranger"_a = question.stranger ? py::object(as_result(*question.stranger)) : py::none(),
                           "faces"_a = py::tuple(as_results(question.faces)), "other"_a = as_result(question.other),
                           "other_faces"_a = py::tuple(as_results(question.other_faces)), "score"_a = question.score});
}

Result<"Change"> as_result(const Change& change, const std::optional<Profile>& subject) {
  return make<"Change">({"id"_a = unless_zero(change.id), "description"_a = as_text(change.description),
                         "subject"_a = subject ? py::object(as_result(*subject)) : py::none(),
                         "warnings"_a = py::tuple(as_list(change.warnings, as_text))});
}

Result<"Event"> as_result(const Event& event) {
  return make<"Event">({"kind"_a = event.kind == Event::Kind::arrive ? "arrive" : "leave",
                        "source"_a = as_text(event.source), "name"_a = text_if_any(event.name),
                        "unknown"_a = unless_zero(event.unknown), "score"_a = event.score, "time"_a = event.time,
                        "stay"_a = event.stay, "clock"_a = as_datetime(event.clock), "visit"_a = event.visit,
                        "box"_a = as_tuple(event.box), "replaces"_a = text_if_any(event.replaces),
                        "replaced_visit"_a = unless_zero(event.replaced_visit), "maybe"_a = text_if_any(event.maybe),
                        "unclear"_a = event.is_unclear});
}

}  // namespace l1face::python
