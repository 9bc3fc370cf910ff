// What can be told about a face without running a network: how good it is, and roughly how it looks.
#pragma once

#include <l1face/image.h>

#include "engine/vision/face.h"

namespace l1face {

/// A worse face is not enrolled: it would miss its own person, and draw other poor faces.
inline constexpr float kUsableQuality = 0.15F;

/// With less detail, a face resembles others that have as little, however sure of it the embedder is.
inline constexpr float kAmpleDetail = 0.3F;

/// Each part runs from 0, where an embedding says nothing, to 1, where more would not help.
struct Quality {
  float size = 0;
  float sharpness = 0;
  float pose = 0;
  float exposure = 0;
  float visibility = 0;  ///< Falls when the face is covered or leaves the picture.

  /// Blur costs an embedder more than anything else, so it counts twice.
  float detail() const { return size * sharpness * sharpness * exposure * visibility; }
  float overall() const { return detail() * pose; }
};

/// A coarse, aligned picture of a face without its brightness and contrast. It tells at once when another face has
/// taken a track's place, but cannot tell who that is.
class FaceThumbnail {
 public:
  static constexpr int kSide = 10;
  using Values = std::array<float, 3 * kSide * kSide>;

  FaceThumbnail() = default;
  explicit FaceThumbnail(const Values& colours);
  /// A correlation: above 0.9 between neighbouring frames, and about 0.5 between strangers.
  float likeness(const FaceThumbnail& other) const;

 private:
  Values values_{};
};

/// What makes strangers look alike to an embedder.
enum class Covering { none, dark_glasses, mask };

struct FaceLook {
  Quality quality;
  FaceThumbnail thumbnail;
  Covering covering = Covering::none;
};

FaceLook look_at(const ImageView& image, const Face& face);

}  // namespace l1face
