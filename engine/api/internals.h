// What lies behind the public classes, for the library itself and for benchmarks.
#pragma once

#include <l1face/recognizer.h>

#include "engine/gallery/watched_gallery.h"
#include "engine/vision/stills.h"
#include "models/locate.h"

namespace l1face {

class History;
class VisitLog;

struct Models::State {
  State(Pack pack, const LoadOptions& options) : networks(std::move(pack), options) {}

  const FaceModels networks;
  Stills stills{networks};
};

struct Internals {
  static const FaceModels& networks(const Models& models) { return models.state_->networks; }
  static Stills& stills(const Models& models) { return models.state_->stills; }
  static WatchedGallery& people(const GalleryFile& gallery) { return *gallery.people_; }
  static VisitLog& log(const History& history);
  /// As the file is now.
  static std::shared_ptr<const Roster> fresh_roster(const Gallery& gallery) {
    people(gallery).refresh();
    return people(gallery).roster();
  }
};

/// With the defaults from the environment filled in.
std::string pack_choice(const ModelOptions& options);
LocateOptions locate_options(const ModelOptions& options);

}  // namespace l1face
