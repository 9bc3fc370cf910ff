// Recognises faces in several live sources at once, each on its own worker, against a gallery that may change.
//
//   LiveSession session(models, gallery_file, {SourceAddress::parse("0")}, options);
//   while (!session.ended()) draw(session.snapshot(0));
//   session.stop();
//
// Threads: any thread may call any member.
#pragma once

#include <l1face/error.h>
#include <l1face/frame_result.h>
#include <l1face/image.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/io/source_address.h"
#include "engine/io/source_status.h"
#include "engine/jobs/live/presence.h"
#include "engine/pipeline/pipeline.h"

namespace l1face {

/// A frame together with its own result. It never changes once it is shared.
struct LiveFrame {
  Image image;  ///< Upright I420 or NV12. Every frame of a source has the first one's size.
  /// `frame` counts the frames that were recognised, and `time` is seconds since the session began, or a file's own
  /// time.
  FrameResult result;
  double delay = 0;  ///< Seconds from the frame's arrival, still undecoded, to this result.
  double took = 0;   ///< The part of that which came after decoding.
};

/// Rates and means are of the last second or so.
struct SourceStats {
  double frames_per_second = 0;                            ///< Recognised ones.
  double decode_seconds = 0;                               ///< For one frame.
  std::array<double, kStageNames.size()> stage_seconds{};  ///< For one frame, by Stage.
  double compares_per_second = 0;                          ///< The matcher's speed while it ran, the last time it did.
  double delay = 0;                                        ///< The mean of LiveFrame::delay.
  int64_t dropped_frames = 0;                              ///< Since the start. A pause drops none.
};

struct SourceSnapshot {
  std::string title;                       ///< Holds no password.
  std::shared_ptr<const LiveFrame> frame;  ///< The newest. Null before the first; it stays while the source is away.
  int64_t serial = 0;                      ///< Goes up with each new `frame`.
  SourceStatus status;
  SourceStats stats;
};

struct EnrolOutcome {
  bool enrolled = false;
  std::string message;  ///< One sentence for the user: what was added, or why nothing was.
};

/// Callbacks may be empty. They run on the session's threads, one call at a time, and must not call the session.
/// One that throws ends the session, and stop() throws it again.
struct LiveOptions {
  PipelineOptions pipeline;  ///< Hindsight is always 0. enrol() needs `keep_views`.
  int64_t max_frames = 0;    ///< Each source stops after so many recognised frames. 0: no limit.
  std::function<void(const std::string& title, const LiveFrame&)> on_frame;
  std::function<void(const std::string& title, const PresenceEvent&)> on_presence;
  std::function<void(const std::string& title, const SourceStatus&)> on_status;
  WarningSink warn;
};

class LiveSession {
 public:
  /// Starts at once. Throws if a camera or file cannot be opened, or the gallery is damaged or another embedder's. The
  /// gallery need not exist. `models` must outlive the session.
  LiveSession(const FaceModels& models, const std::filesystem::path& gallery_file,
              const std::vector<SourceAddress>& sources, LiveOptions options);
  ~LiveSession();

  size_t source_count() const;
  /// Copies no pixels and never waits for recognition.
  SourceSnapshot snapshot(size_t source) const;
  /// The last few dozen arrivals, the newest first.
  std::vector<PresenceEvent> recent_arrivals() const;

  /// A person's first enrolled face, as BGR. Empty if the gallery keeps none. It reads the disk, so keep the result
  /// until gallery_serial() changes.
  std::optional<Image> enrolled_picture(const std::string& name) const;
  int64_t gallery_serial() const;

  /// Adds a track's best views to the gallery under `name`, new or not. Every source knows the person from its next
  /// frame on. Waits for the disk and for the frame in work. A failure is an outcome, not an exception.
  EnrolOutcome enrol(size_t source, int64_t track, std::string_view name);
  /// "Not this person": the track loses its name, and does not get it again.
  void reject_name(size_t source, int64_t track);

  /// Empty if a fixed threshold decides in its place.
  std::optional<float> false_alarm() const;
  void set_false_alarm(float share);

  /// While paused, snapshots keep their frames, and their tracks can still be enrolled. A file waits; others run on.
  bool paused() const;
  void set_paused(bool paused);

  /// Whether no frame will come any more: every source has ended, `max_frames` is reached, or something failed.
  bool ended() const;
  /// Ends the workers, with a leave event for everyone still present. Throws what made the session fail, if anything.
  void stop();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace l1face
