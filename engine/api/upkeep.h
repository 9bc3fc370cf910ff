// Forgetting, for a gallery and all its stores.
#pragma once

#include <l1face/gallery_file.h>

#include "engine/archive/questions/catalogue.h"
#include "engine/people/face_store.h"

namespace l1face {

Forgetting forget_person(const GalleryFile& gallery, const Person& person, Erasing erasing,
                         const ForgetOptions& options);

/// In the catalogue's index, that is the faces which it shows as the stranger. In the other stores, it is those that
/// would bear their name if they were enrolled.
Forgetting forget_stranger(const GalleryFile& gallery, Catalogue& catalogue, int64_t number, Erasing erasing);

}  // namespace l1face
