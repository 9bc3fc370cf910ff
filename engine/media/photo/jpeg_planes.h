// A JPEG's own Y, Cb and Cr samples as upright I420. That skips upsampling and colour conversion, and halves the
// memory to be written.
#pragma once

#include <l1face/image.h>

#include "engine/media/orientation.h"

struct jpeg_decompress_struct;

namespace l1face {

/// libjpeg leaves by longjmp, so this owns all the buffers and must outlive the place that it jumps to.
class JpegPlanes {
 public:
  /// Whether the file is YCbCr, with chroma at full or half size along each axis.
  static bool can_read(const jpeg_decompress_struct& jpeg);
  /// Decodes a file whose header has been read, at the scale that is set.
  void read(jpeg_decompress_struct& jpeg, Orientation orientation, Image& upright);

 private:
  /// Some rows of one component, which are turned upright while they are still in the cache.
  struct Strip {
    std::vector<uint8_t> samples;
    std::vector<uint8_t*> rows;
    std::ptrdiff_t stride = 0;
    int width = 0;
    int across = 1;     ///< Its samples to one of I420's, along a row.
    int down = 1;       ///< The same, down a column.
    bool fits = false;  ///< Whether its blocks make up exactly a row of I420.
  };

  void make_strips(const jpeg_decompress_struct& jpeg);
  /// The first `count` rows of `strip`, at I420's size.
  Plane as_i420(Strip& strip, int count);

  std::array<Strip, 3> strips_;
  std::vector<uint8_t> halved_;
};

}  // namespace l1face
