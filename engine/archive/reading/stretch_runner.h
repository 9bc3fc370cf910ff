// Records a video stretch by stretch, on whichever cores are free. The result is the same however many they are.
#pragma once

#include "engine/archive/reading/stretch_record.h"
#include "engine/core/shared_parts.h"
#include "engine/media/video/stretches.h"

namespace l1face {

/// Any number of threads call it at once.
using StretchRecorder = std::function<StretchRecord(const Stretch&, const ProgressSink&)>;

/// Where two stretches do not meet, as at a damaged key frame, the rest of the video is read in one piece.
ScanRecord record_stretches(const std::filesystem::path& file, std::span<const Stretch> stretches,
                            const StretchRecorder& record, const Pack& pack, SharedParts& cores,
                            const ProgressSink& progress);

}  // namespace l1face
