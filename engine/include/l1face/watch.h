// Says who comes and goes in front of cameras, each on a thread of its own.
//
//   l1face::Watch cameras = l1face::watch({"0", "rtsp://door/live"}, gallery);
//   while (const auto event = cameras.next()) show(event->source, event->name);
//
// Threads: any thread may call any method at any time.
#pragma once

#include <l1face/events.h>
#include <l1face/gallery.h>
#include <l1face/history.h>

namespace l1face {

class Watch {
 public:
  /// Starts at once, and follows what any program changes in the gallery. A source is a camera's number or device, an
  /// rtsp:// or http:// address, a video, or "@FILE" for a file that holds one of those.
  /// Throws if one is none of these, or if none can be opened. After that, a source's trouble is its own: it is
  /// reported and tried again, while the others go on. Its visits are those of a history in memory.
  Watch(const std::vector<std::string>& sources, const Gallery& gallery, const WatchOptions& options = {});
  /// The same with the history's gallery, and every visit goes into the history. An event waits up to a second for
  /// its visit to be written, while recognition goes on.
  Watch(const std::vector<std::string>& sources, const History& history, const WatchOptions& options = {});
  Watch(Watch&&) noexcept;
  Watch& operator=(Watch&&) noexcept;
  ~Watch();

  /// Waits for the next event. Returns nothing once the watch has ended and all are taken, or after `seconds`.
  std::optional<Event> next(std::optional<double> seconds = {});
  /// The last few dozen, the newest first.
  std::vector<Event> recent_arrivals() const;

  size_t source_count() const;
  /// As in their events.
  std::vector<std::string> titles() const;
  /// Copies no pixels and never waits for recognition.
  SourceSnapshot snapshot(size_t source) const;
  /// The same, once its serial is above `serial`, or after `seconds`, or when the watch is stopped.
  SourceSnapshot next_snapshot(size_t source, int64_t serial, double seconds) const;
  CameraOptions camera(size_t source) const;
  /// Replaces its CameraOptions::zones, from the next frame on.
  void set_zones(size_t source, std::vector<Box> zones);

  /// Enrols a track's best views, and names its visit. Throws Errc::no_usable_face if it has ended or none is fit.
  Enrolment enroll(size_t source, int64_t track, std::string_view name, const EnrollOptions& options = {});
  /// "Not this person": the track's visit loses its name, and that face does not get it again while the visit is kept.
  /// Throws Errc::not_found if it is on none, as when the watch was paused before they had arrived.
  void reject_name(size_t source, int64_t track);

  /// Empty if a fixed threshold decides in its place.
  std::optional<float> false_alarm() const;
  void set_false_alarm(float share);
  /// While paused, snapshots keep their pictures. Their tracks can still be enrolled, and their names follow the
  /// gallery. A file waits; others run on.
  bool paused() const;
  void set_paused(bool paused);

  /// Whether no frame will come any more: every source has ended, `max_frames` is reached, or a callback has thrown.
  bool ended() const;
  /// Ends it, with a leave event for everyone still present. Throws what a callback threw, if anything.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

inline Watch watch(const std::vector<std::string>& sources, const Gallery& gallery, const WatchOptions& options = {}) {
  return {sources, gallery, options};
}

/// What a watch would call these in its events.
std::vector<std::string> titles_of(const std::vector<std::string>& sources,
                                   const std::vector<CameraOptions>& cameras = {});
/// The files and devices that watching these would read. Throws if one is no source.
std::vector<std::filesystem::path> files_read_by(const std::vector<std::string>& sources);

}  // namespace l1face
