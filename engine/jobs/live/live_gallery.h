// What a live session asks of its gallery. Any thread may call these.
#pragma once

#include "engine/gallery/watched_gallery.h"
#include "engine/pipeline/pipeline.h"

namespace l1face {

/// Enrols those of `views` that are good enough, and returns how many were new. Throws if none is good enough.
size_t enroll_views(WatchedGallery& gallery, const std::string& name, std::span<const FaceView> views);
/// The first of the person's crops, if they have any.
std::optional<Image> portrait_of(WatchedGallery& gallery, const std::string& name);

}  // namespace l1face
