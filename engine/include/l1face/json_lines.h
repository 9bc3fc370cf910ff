// Results as the program's JSON Lines. Each ends in a newline, and is valid JSON and UTF-8: a byte of a file's name
// that is not becomes U+FFFD.
//
//   while (const auto event = cameras.next()) std::cout << l1face::json_line(*event);
//
// Threads: any thread may call these.
#pragma once

#include <l1face/detected_face.h>
#include <l1face/events.h>

#include <span>
#include <string>

namespace l1face {

/// One frame of a scan.
std::string json_line(const std::string& source, const FrameResult& result);
/// A photo's detections in the same form, with landmarks, without names, and with the detector's scores.
std::string json_line(const std::string& source, std::span<const DetectedFace> faces);
/// One frame of a live source in the same form, with its `delay` and what recognising it `took`.
std::string json_line(const std::string& source, const LiveFrame& frame);
std::string json_line(const Event& event);
std::string json_line(const std::string& source, const SourceStatus& status);

}  // namespace l1face
