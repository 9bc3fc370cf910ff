// Results as JSON Lines. Every line is valid JSON and UTF-8: a byte of a file's name that is not becomes U+FFFD.
#pragma once

#include <l1face/frame_result.h>

#include <span>
#include <string>

#include "engine/vision/face.h"

namespace l1face {

struct LiveFrame;
struct PresenceEvent;

/// One frame of a scan, ending in a newline.
std::string json_line(const std::string& source, const FrameResult& result);
/// A photo's detections in the same form, with landmarks, without names, and with the detector's scores.
std::string json_line(const std::string& source, std::span<const Face> faces);
/// One frame of a live source in the same form, with its `delay` and what recognising it `took`.
std::string json_line(const std::string& source, const LiveFrame& frame);
std::string json_line(const std::string& source, const PresenceEvent& event);

}  // namespace l1face
