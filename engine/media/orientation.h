// The eight ways in which a stored picture may have to be turned and mirrored to stand upright.
#pragma once

#include <l1face/image.h>

#include <string_view>

namespace l1face {

/// Steps that are taken in this order.
struct Orientation {
  bool transpose = false;
  bool mirror_x = false;
  bool mirror_y = false;

  /// Reads an EXIF block. Without a sound orientation tag in it, the picture is upright.
  static Orientation from_exif(std::string_view exif);
  /// From the value of that tag, which TIFF has too.
  static Orientation from_tag(uint32_t tag);
  /// Reads the first five values of a video's 3x3 display matrix, to the nearest quarter turn.
  static Orientation from_display_matrix(const int32_t* matrix);
  bool upright() const { return !transpose && !mirror_x && !mirror_y; }
};

/// Writes `stored` into `upright`, whose memory is kept if it has the right shape.
void turn_upright(const ImageView& stored, Orientation orientation, Image& upright);
/// The same for a piece of a plane with a byte a sample: `rows` shows `count` stored rows, from row `first` on.
/// `upright` must already have its size.
void turn_rows_upright(Plane rows, int first, int count, Orientation orientation, Image& upright, int plane);

}  // namespace l1face
