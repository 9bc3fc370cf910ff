// One photo, video or stretch to record, as bytes that another machine can work from.
#pragma once

#include "engine/archive/reading/recorder.h"

namespace l1face {

std::string pack_task(const std::filesystem::path& file, const FaceModels& models, const RecordOptions& options,
                      const ReadOptions& read);
/// What goes wrong with the file is part of the answer. Throws if the task is for other models or another version.
std::string answer_task(std::string_view task, const FaceModels& models, const ProgressSink& progress);
/// Throws what went wrong with `file`.
StretchRecord unpack_answer(std::string_view answer, const std::filesystem::path& file, size_t dim);

}  // namespace l1face
