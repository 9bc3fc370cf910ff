// Runs the detector over one region of a picture. A Detector holds scratch memory, so each thread needs its own.
#pragma once

#include <l1face/image.h>

#include <memory>
#include <vector>

#include "engine/vision/face.h"
#include "engine/vision/face_models.h"
#include "engine/vision/searched_picture.h"

namespace l1face {

/// In the detector's own pixels: a larger face is better found in a coarser pass.
inline constexpr float kLargestFace = 256;
/// Tracking costs more than the square of the faces, so more than this in one picture is an Errc::limit_exceeded.
inline constexpr int kMaxFaces = 2000;

/// Whether `other` is `face` again, or a part of it.
bool covers(const Face& face, const Face& other);
/// Drops each face that an earlier one makes redundant.
void thin_out(std::vector<Face>& faces, bool (*is_redundant)(const Face& earlier, const Face& later));
/// Sorts by score, and drops each detection that repeats a better one.
void keep_best_of_each(std::vector<Face>& faces);

/// How closely to look at one face. Both are in the detector's own pixels, and time goes as the region's square.
struct CloseUp {
  float face_side;
  float region_side;
};

class Detector {
 public:
  /// `models` must outlive the detector.
  explicit Detector(const FaceModels& models);
  ~Detector();

  const DetectorFamily& family() const { return family_; }

  /// One pass over `region`, resized by `scale`. It finds faces of about 10 to 300 px after resizing, which are about
  /// upright once the region is turned about its centre by `roll`. The region may reach outside the picture.
  /// Results are in the picture's pixels, the most confident first.
  std::vector<Face> detect_region(const SearchedPicture& image, const Box& region, float scale, float min_score,
                                  float roll = 0);
  /// The faces of about the size of `box` around it, from kWeakScore on.
  std::vector<Face> look_around(const SearchedPicture& image, const Box& box, CloseUp close_up, float roll);

 private:
  struct Scratch;

  const DetectorFamily& family_;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace l1face
