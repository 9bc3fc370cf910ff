// Looks through a gallery for what would make it name the wrong person.
#pragma once

#include <l1face/upkeep.h>

#include "engine/gallery/gallery_database.h"
#include "models/pack.h"

namespace l1face {

/// `pack` must be the gallery's.
Doubts find_doubts(const GalleryDatabase& gallery, const Pack& pack, const ProgressSink& progress);

}  // namespace l1face
