// What an Archive and a Collection both work with: a gallery, an index, and how faces are named.
#pragma once

#include "engine/archive/questions/catalogue.h"
#include "engine/gallery/watched_gallery.h"
#include "engine/vision/stills.h"

namespace l1face {

/// It must outlive whatever is made from it.
struct ArchiveSetup {
  Stills& stills;
  WatchedGallery& gallery;
  std::filesystem::path index{};
  NamingOptions naming{};

  /// Has the index catch up with the gallery as it is now, and returns that.
  std::shared_ptr<const Roster> attend(const std::shared_ptr<ScanIndex>& opened,
                                       const ProgressSink& progress = {}) const;
  /// Does that first.
  Catalogue catalogue(const std::shared_ptr<ScanIndex>& opened, const ProgressSink& progress = {}) const;
};

}  // namespace l1face
