// What lies behind the public classes, for the library and the program.
#pragma once

#include <l1face/recognizer.h>

#include "engine/gallery/watched_gallery.h"
#include "engine/pipeline/pipeline.h"

namespace l1face {

struct Internals {
  static const FaceModels& networks(const Models& models) { return *models.networks_; }
  static std::shared_ptr<const Roster> roster(const Gallery& gallery) { return gallery.people_->roster(); }
};

/// Throws if an option is out of range.
PipelineOptions pipeline_options(const RecognizerOptions& options);

}  // namespace l1face
