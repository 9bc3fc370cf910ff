// How a face is hidden, in a copy and in the window alike.
#pragma once

#include <l1face/image.h>
#include <l1face/masks.h>

namespace l1face {

/// Turns each mask into a few flat blocks, from which nothing can be recovered. Takes any pixel format.
void hide(Image& picture, const Masks& masks);

}  // namespace l1face
