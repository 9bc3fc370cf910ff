// Moves a gallery to another pack, by embedding its crops again.
#pragma once

#include <l1face/upkeep.h>

#include "engine/gallery/gallery_database.h"
#include "engine/vision/stills.h"

namespace l1face {

/// Returns the number of templates. After any failure the gallery is as it was.
size_t migrate_gallery(GalleryDatabase& gallery, Stills& stills, const MigrateOptions& options);

}  // namespace l1face
