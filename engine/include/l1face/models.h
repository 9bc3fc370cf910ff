// A pack's detector and embedder, loaded once.
//
//   l1face::Models models({.download = true});
//   const bool same = models.verify("passport.jpg", "holiday.jpg").same;
//
// Threads: a Models never changes. Copies share the weights, and any number of threads may use them.
#pragma once

#include <l1face/detected_face.h>
#include <l1face/error.h>
#include <l1face/image.h>
#include <l1face/photo_embedding.h>
#include <l1face/precision.h>
#include <l1face/upkeep.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace l1face {

struct ModelOptions {
  std::string pack{};                    ///< A built-in one or a pack file. Empty: $L1FACE_PACK, or else "sface".
  std::filesystem::path folder{};        ///< Searched before the user's cache. Empty: $L1FACE_MODELS, if that is set.
  bool download = false;                 ///< Whether a file that is nowhere here may be fetched into the cache.
  std::optional<Precision> precision{};  ///< Empty: int8 for the networks that it is known to suit.
  /// Called again and again while a file arrives. `total` is 0 if unknown. Throwing stops the download.
  std::function<void(const std::string& file, uint64_t done, uint64_t total)> progress{};
  WarningSink warn{};  ///< Neither function is kept beyond the constructor.
  /// Another Models' calibration(), in place of this user's. With it, two machines name alike.
  std::optional<std::string> calibration{};
};

struct Verification {
  float score = 0;    ///< The cosine between the two faces.
  bool same = false;  ///< Whether that reaches the threshold.
};

/// How the networks run.
struct RuntimeInfo {
  std::string embedder_runs_on;  ///< Such as "our executor, checked against OpenCV".
  Precision detector = Precision::fp32;
  Precision embedder = Precision::fp32;
  bool int8_is_untried = false;  ///< Whether the embedder is in fp32 only until Models::try_int8() has had its faces.
};

class Models {
 public:
  /// If files are missing, one Errc::not_found lists them all and says where to get them.
  explicit Models(const ModelOptions& options = {});

  /// The pack's name.
  const std::string& name() const;
  /// The SHA-256 of the embedder's file; for either file of SFace, that of the float one. Embeddings can be compared
  /// only if this is equal.
  const std::string& embedder_hash() const;
  /// The number of values in an embedding.
  size_t dim() const;
  /// The cosine above which two photos show one person. It is too low for searching a gallery.
  float pair_threshold() const;
  /// The user's calibration or the pack's own, as the text of its file. Empty if there is neither.
  std::string calibration() const;
  /// The side of the embedder's square input, in pixels.
  int crop_size() const;
  RuntimeInfo runtime() const;

  /// Every face of 20 pixels or more in a still picture, the largest first.
  std::vector<DetectedFace> detect(const ImageView& picture, float min_confidence = kDefaultMinConfidence) const;
  /// Those of the face in `box`, or else those that a frontal one would have there.
  Landmarks landmarks_in(const ImageView& picture, const Box& box) const;

  /// These return a unit row of dim() values for each face, from any detector.
  std::vector<float> embed(const ImageView& picture, std::span<const Landmarks> faces) const;
  /// Finds the landmarks within each box, which may be tighter or looser than ours. Where it sees no face, it takes
  /// those of a frontal one.
  std::vector<float> embed(const ImageView& picture, std::span<const Box> faces) const;
  /// For square crops that are aligned as the embedder wants them. One of another size than crop_size() is scaled.
  std::vector<float> embed_aligned(std::span<const ImageView> crops) const;
  /// One face of each of many photos, on several cores.
  void embed_photos(std::span<const std::filesystem::path> photos, const PhotoOptions& options,
                    const PhotoSink& sink) const;

  /// Compares the largest face of each, by default at the pair threshold. Throws Errc::no_usable_face if one has none.
  Verification verify(const ImageView& a, const ImageView& b, std::optional<float> threshold = {}) const;
  Verification verify(const std::filesystem::path& a, const std::filesystem::path& b,
                      std::optional<float> threshold = {}) const;
  Verification verify_embeddings(std::span<const float> a, std::span<const float> b,
                                 std::optional<float> threshold = {}) const;

  /// If nobody has measured the embedder in int8, tries that on 20 of these photos' faces, and keeps the verdict in the
  /// user's cache for Models that are made later. Returns nothing if it was settled before, or the faces are too few.
  std::optional<Precision> try_int8(std::span<const std::filesystem::path> photos) const;

 private:
  friend struct Internals;
  struct State;
  std::shared_ptr<State> state_;
};

/// Measures how alike different people are to the embedder, on a folder with photos of at least 100, a sub-folder each.
/// The result is kept in the user's data folder, and sets the thresholds of Models that are made later.
CalibrationResult calibrate(const Models& models, const std::filesystem::path& folder,
                            const CalibrateOptions& options = {});

}  // namespace l1face
