// Finds faces with YuNet. A Detector holds scratch memory, so each thread needs its own.
#pragma once

#include <l1face/detected_face.h>
#include <l1face/image.h>

#include <memory>
#include <vector>

#include "engine/vision/face.h"
#include "engine/vision/face_models.h"

namespace l1face {
namespace nn {
class Session;
}
class ResizedPicture;

/// Throws, naming `file`, unless `network` has YuNet's input and outputs.
void check_detector(const nn::Network& network, const std::filesystem::path& file);

/// Sorts by score, and drops each detection that repeats a better one.
void keep_best_of_each(std::vector<Face>& faces);

class Detector {
 public:
  static constexpr float kDefaultMinScore = kDefaultMinConfidence;
  /// Tracking costs more than the square of the faces, so more than this is an Errc::limit_exceeded.
  static constexpr int kMaxFaces = 2000;

  /// `models` must outlive the detector.
  explicit Detector(const FaceModels& models);
  ~Detector();

  /// Every face in a still picture, from 20 px to one that fills it, the most confident first.
  std::vector<Face> detect(const ImageView& image, float min_score = kDefaultMinScore);

  /// The landmarks of the face that another detector has put `box` around. Where there seems to be none, those that a
  /// frontal face in that box would have.
  Landmarks landmarks_in(const ImageView& image, const Box& box);

  /// One pass over `region`, resized by `scale`. It finds faces of about 10 to 300 px after resizing.
  /// The region may reach outside the picture. Results are in the picture's pixels, the most confident first.
  std::vector<Face> detect_region(const ImageView& image, const Box& region, float scale, float min_score);

 private:
  std::vector<Face> detect_in_tiles(const ImageView& image, float scale, float min_score);

  std::unique_ptr<nn::Session> session_;
  std::unique_ptr<ResizedPicture> picture_;
};

}  // namespace l1face
