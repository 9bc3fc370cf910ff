// Embeds stored crops again, to move their faces to another pack.
#pragma once

#include <l1face/upkeep.h>

#include "engine/gallery/gallery_database.h"
#include "engine/vision/stills.h"

namespace l1face {

/// A crop that cannot be decoded gives an empty vector.
std::vector<Embedding> embed_crops(Stills& stills, std::span<const StoredCrop> crops, int threads);

/// For a face that has no crop to embed: a unit vector that is near no other.
Embedding matchless_vector(size_t dim, int64_t seed);

/// Returns the number of templates. After any failure the gallery is as it was.
size_t migrate_gallery(GalleryDatabase& gallery, Stills& stills, const MigrateOptions& options);

/// The name of the owner of each crop that cannot be decoded.
std::vector<std::string> find_damaged_crops(const GalleryDatabase& gallery, const ProgressSink& progress);

}  // namespace l1face
