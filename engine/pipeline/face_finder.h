// Aims the detector at a stream's frames, spending as few of its pixels as the job needs.
#pragma once

#include <optional>

#include "engine/pipeline/face_track.h"
#include "engine/pipeline/search_schedule.h"
#include "engine/vision/detector.h"

namespace l1face {

/// Boxes whose intersection over union is less have nothing to do with each other.
inline constexpr float kTouchingOverlap = 0.1F;

class FaceFinder {
 public:
  /// Books its work in `times`.
  FaceFinder(const FaceModels& models, const PipelineOptions& options, StageTimes& times);

  Detector& detector() { return detector_; }
  /// By how much a grey frame may be shrunk, and still show the smallest face.
  int grey_step(const ImageView& image) const;
  float smallest_in_photo(int height) const;

  /// Follows `tracks`, and now and then searches what has changed.
  std::vector<Sighting> find(const CurrentFrame& frame, std::span<const FaceTrack> tracks);
  /// Sets `aligned`, from a closer look whose landmarks are good enough to embed. A face that proves to be turned is
  /// judged again.
  void align(const CurrentFrame& frame, Sighting& sighting, bool in_every_direction);
  /// Whether the detector is sure enough of an aligned sighting to outweigh an embedding that cannot be compared.
  bool passes_as_face(const CurrentFrame& frame, const Sighting& sighting);
  /// What the last search has seen too faintly for a sighting, and yet well enough to hide.
  std::vector<Face> faint_faces(const CurrentFrame& frame, std::span<const Sighting> sightings) const;

 private:
  void add(const CurrentFrame& frame, const Face& face, bool may_start_track);
  bool is_taken(const Box& box, float overlap) const;
  float min_face(const ImageView& image) const;
  std::vector<Face> search_level(const ImageView& image, const Box& region);
  Face with_second_chance(const CurrentFrame& frame, const Face& face, std::span<const Box> known);
  void search(const CurrentFrame& frame, std::span<const Box> regions, std::span<const Box> known);
  void search_turned(const CurrentFrame& frame, const SearchSchedule::Sideways& where);
  bool carry(const CurrentFrame& frame, const FaceTrack& track, std::span<const FaceTrack> tracks);
  void follow(const CurrentFrame& frame, const FaceTrack& track, float roll);
  void search_whole_photo(const CurrentFrame& frame);
  void follow_and_search(const CurrentFrame& frame, std::span<const FaceTrack> tracks);

  Detector detector_;
  std::optional<float> min_face_;
  float min_photo_share_;
  bool scouts_photos_;
  bool searches_every_frame_;
  StageTimes& times_;
  SearchSchedule schedule_;
  std::vector<Sighting> sightings_;
  std::vector<Face> hints_;  ///< What this frame's search saw too faintly.
  struct FailedHint {
    Box box;
    double time;
  };
  std::vector<FailedHint> failed_hints_;
};

}  // namespace l1face
