// What the detector looks at: a picture, and perhaps a small copy of it for the coarse views.
#pragma once

#include <l1face/image.h>

namespace l1face {

/// A coarse view of a large photo takes longer to resize than to search, and a search takes dozens.
struct SearchedPicture {
  /// Implicit, since any picture will do.
  SearchedPicture(const ImageView& picture) : whole(picture) {}

  ImageView whole;
  ImageView copy;
  float copy_scale = 0;  ///< `copy` is `whole` times this, and serves each view that is no finer.
};

}  // namespace l1face
