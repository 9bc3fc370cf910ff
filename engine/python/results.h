// The engine's results as the dataclasses of l1face/_results.py. Everything here needs the GIL.
#pragma once

#include <l1face/browsing.h>
#include <l1face/events.h>
#include <l1face/gallery.h>
#include <l1face/recognizer.h>

#include "engine/python/conversions.h"

namespace l1face::python {

/// The dataclass of that name.
template <Hint kName>
struct Result : Hinted<kName> {
  using Hinted<kName>::Hinted;
};

Result<"DetectedFace"> as_result(const DetectedFace& face);
Result<"Face"> as_result(const IdentifiedFace& face);
Result<"Frame"> as_result(const FrameResult& frame, const py::object& source);
Result<"Verification"> as_result(const Verification& verification);
Result<"Template"> as_result(const PersonTemplate& face);
Result<"EnrolmentDoubt"> as_result(const EnrolmentDoubt& doubt);
Result<"Enrolment"> as_result(const Enrolment& enrolment);
Result<"Doubts"> as_result(const Doubts& doubts);
Result<"Calibration"> as_result(const CalibrationResult& calibration);
Result<"Store"> as_result(const StoreReport& store);
Result<"Forgetting"> as_result(const Forgetting& forgetting);
Result<"Added"> as_result(const AddResult& added);
Result<"Appearance"> as_result(const Appearance& row);
Result<"Suggestion"> as_result(const Suggestion& suggestion);
Result<"Erasure"> as_result(const Erasure& erasure);
Result<"Profile"> as_result(const Profile& profile);
Result<"Stranger"> as_stranger(const Profile& profile);
Result<"ScreenTime"> as_screen_time(const Profile& profile);
Result<"SeenFace"> as_result(const SeenFace& face);
Result<"Tag"> as_result(const TaggedFace& tag, const fs::path& file);
Result<"Masks"> as_result(const MaskedFrame& frame);
Result<"Question"> as_result(const Question& question);
Result<"Change"> as_result(const Change& change, const std::optional<Profile>& subject);
Result<"Event"> as_result(const Event& event);

/// For Models and for a Gallery.
template <class Judge>
Hinted<"typing.Literal['fp32', 'int8'] | None"> try_int8(const Judge& judge, const std::vector<fs::path>& photos) {
  const std::optional<Precision> verdict = released([&] { return judge.try_int8(photos); });
  return verdict ? py::object(py::str(verdict == Precision::int8 ? "int8" : "fp32")) : py::none();
}

template <class Value>
auto as_results(const std::vector<Value>& values) {
  return as_list(values, [](const Value& value) { return as_result(value); });
}

}  // namespace l1face::python

template <l1face::python::Hint kName>
struct pybind11::detail::handle_type_name<l1face::python::Result<kName>> {
  // NOLINTNEXTLINE(readability-identifier-naming)
  static constexpr auto name = const_name("l1face._results.") + const_name(kName.text);
};
