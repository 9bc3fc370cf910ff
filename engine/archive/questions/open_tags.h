// Which of the names in photos' face tags may still be accepted. A tag is no decision: it may be a guess of ours that
// another program has passed on. So it gives way to all that the user has said. Any thread may use an OpenTags.
#pragma once

#include <mutex>

#include "engine/archive/questions/overview.h"
#include "engine/gallery/watched_gallery.h"
#include "engine/tags/face_tags.h"

namespace l1face {

struct PhotoTags {
  std::vector<FaceTag> tags;
  int width = 0;  ///< Of the upright photo.
  int height = 0;
};

using TagsByPicture = std::unordered_map<int64_t, std::shared_ptr<const PhotoTags>>;

class OpenTags {
 public:
  explicit OpenTags(WatchedGallery& gallery) : gallery_(gallery) {}

  /// In the order of the files. Each name is spelt as the gallery or its first tag has it.
  std::vector<TaggedFace> find(const Overview& overview, const TagsByPicture& tags, ScanIndex& index,
                               const TagChoice& choice);

 private:
  struct Fitted {
    std::string name;
    Box box;
    int64_t track = 0;
    std::vector<Decision> decisions{};
  };
  /// It holds for as long as the first two do.
  struct Photo {
    std::shared_ptr<const PhotoTags> tags;
    std::shared_ptr<const FileFaces> faces;
    std::vector<Fitted> fitted;
  };

  static std::vector<Fitted> fit(const PhotoTags& tags, const StoredScan& scan, ScanIndex& index);

  WatchedGallery& gallery_;
  std::mutex mutex_;
  std::unordered_map<int64_t, Photo> photos_;  ///< By picture.
};

/// The most faces first.
std::vector<TaggedName> names_among(std::span<const TaggedFace> faces);

}  // namespace l1face
