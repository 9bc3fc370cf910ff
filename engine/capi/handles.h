// The C types that galleries and recognizers share.
#pragma once

#include <l1face.h>
#include <l1face/gallery.h>

#include "engine/capi/boundary.h"

struct l1face_models {
  l1face::Models models;
};

struct l1face_gallery {
  l1face::Gallery gallery;
};

namespace l1face::capi {

inline ImageView view_of(const l1face_image* image) {
  static_assert(static_cast<int>(PixelFormat::grey) == L1FACE_GREY &&
                static_cast<int>(PixelFormat::i420) == L1FACE_I420);
  ImageView view{one_of(number_in(given(image, "the picture")->format), PixelFormat::i420, "pixel format"),
                 image->width, image->height};
  view.colour = {one_of(number_in(image->matrix), ColourSpace::Matrix::bt2020, "YUV matrix"), image->full_range != 0};
  for (size_t i = 0; i < view.planes.size(); ++i) {
    view.planes[i] = {image->planes[i], image->strides[i] != 0 ? image->strides[i] : view.row_bytes(i)};
  }
  return view;
}

}  // namespace l1face::capi
