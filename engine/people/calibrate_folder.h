#pragma once

#include <l1face/upkeep.h>

#include "engine/vision/stills.h"

namespace l1face {

/// Measures the pack on the people in `folder`, and keeps the result as the user's calibration of its embedder.
CalibrationResult calibrate_folder(Stills& stills, const std::filesystem::path& folder,
                                   const CalibrateOptions& options);

}  // namespace l1face
