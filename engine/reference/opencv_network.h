// OpenCV's DNN module, as the check on our executor and the fallback for models that it cannot run.
#pragma once

#include "engine/vision/face_models.h"

namespace l1face {

/// A ReferenceLoader.
std::unique_ptr<ReferenceNetwork> load_with_opencv(const std::filesystem::path& onnx_file);

/// For the whole process, so only a program calls it.
void keep_opencv_on_one_core();

}  // namespace l1face
