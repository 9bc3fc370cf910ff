// Pixels in, tracked and named faces out.
//
//   l1face::Recognizer recognizer(gallery);
//   for (const auto& face : recognizer.identify(photo)) show(face.box, face.name);
//   for (const auto& face : recognizer.track(frame, seconds).faces) show(face.box, face.name);
//
// Threads: one thread at a time uses a Recognizer, and all its work happens on that thread. Make one for each camera;
// they share the gallery and the weights. A child of fork() may go on with one that no other thread was using.
//
// It follows the gallery's file, whoever changes that. While the file is damaged or another embedder's, its calls
// throw.
#pragma once

#include <l1face/frame_result.h>
#include <l1face/gallery.h>
#include <l1face/index.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace l1face {

/// A face in a still picture.
struct IdentifiedFace {
  Box box;
  Landmarks landmarks{};
  float confidence = 0;                ///< The detector's, from 0.7 to 1.
  std::vector<float> embedding;        ///< Of unit length.
  std::optional<std::string> name;     ///< Empty unless it is sure.
  float score = 0;                     ///< The cosine to the nearest enrolled person, or 0 if there is none.
  float quality = 0;                   ///< As in DetectedFace.
  std::optional<std::string> maybe{};  ///< As in TrackedFace.
};

class Recognizer {
 public:
  /// `min_face` is the smallest face to look for in video, in pixels. Empty: 40, or less in a small frame.
  /// Keeps the gallery alive. Throws if an option is out of range.
  explicit Recognizer(const Gallery& gallery, const NamingOptions& naming = {}, std::optional<float> min_face = {});
  Recognizer(Recognizer&&) noexcept;
  Recognizer& operator=(Recognizer&&) noexcept;
  ~Recognizer();

  /// Every face of 20 pixels or more in a still picture, the largest first. It leaves the tracks alone.
  std::vector<IdentifiedFace> identify(const ImageView& picture);
  /// Takes a stream's next frame, shown at `time` seconds. A face gets its name as soon as that is sure. The pixels
  /// are not used after the call. While the gallery is locked, it waits once for 0.1 s, and goes on with the people
  /// that it knows. Throws Errc::invalid_argument once the times prove to be milliseconds.
  FrameResult track(const ImageView& frame, double time);
  /// Forgets all tracks and strangers, before another stream.
  void reset();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace l1face
