#include "engine/archive/reading/drawing.h"

#include <deque>

#include "engine/core/vectors.h"
#include "engine/media/photo/photo.h"
#include "engine/media/video/video_reader.h"
#include "engine/people/face_samples.h"
#include "engine/pipeline/face_patch.h"

namespace l1face {
namespace {

/// A drawn face is followed back through so many frames, which are kept meanwhile, and on for so many seconds.
constexpr size_t kFramesFollowedBack = 30;
constexpr double kSecondsReadBack = 2;
constexpr double kSecondsFollowedOn = 10;
/// Lower follows it through more of a turn, and onto more that is not it.
constexpr float kFollowedLikeness = 0.75F;
/// A patch needs about so many pixels to a side.
constexpr float kPatchPixels = 32;
/// Each part of a split track is looked at in so many frames.
constexpr size_t kLooksAPart = 3;

/// The part of the box that lies in the picture.
Box drawn_in(const ImageView& picture, const Box& box) {
  const Box inside = intersection(box, {0, 0, static_cast<float>(picture.width), static_cast<float>(picture.height)});
  if (inside.width >= kLeastDrawnSide && inside.height >= kLeastDrawnSide) return inside;
  throw Error(Errc::invalid_argument, "a face's box must have 4 pixels each way in the picture");
}

DrawnFace drawn_face(const ListedFile& file, Decision decision, std::span<const StoredFrame> places,
                     FaceSample sample) {
  DrawnFace face{file.scan.picture, {decision}, std::move(sample)};
  for (const StoredFrame& frame : places) pack_frame(frame, face.decision.boxes);
  return face;
}

/// Carries a patch from frame to frame.
class PatchFollower {
 public:
  PatchFollower(const GreyFrame& frame, const Box& box) : patch_(frame, {box}), centre_(box.centre()) {}

  /// Has no box if the patch is lost.
  StoredFrame find(const GreyFrame& grey, StoredFrame frame) {
    const auto [face, likeness] = patch_.find(grey, centre_);
    centre_ = face.box.centre();
    if (likeness >= kFollowedLikeness) frame.boxes.push_back({1, face.box});
    return frame;
  }

 private:
  FacePatch patch_;
  Point centre_;
};

FaceSample best_look(Stills& stills, const std::filesystem::path& file, std::vector<StoredFrame> places) {
  std::erase_if(places, [](const StoredFrame& frame) { return frame.boxes.empty(); });
  if (places.empty()) throw Error(Errc::invalid_argument, "that face is not seen both before and after that moment");
  std::vector<FaceSample> samples;
  for (size_t look = 0; look < kLooksAPart; ++look) {
    const StoredFrame& place = places[(2 * look + 1) * places.size() / (2 * kLooksAPart)];
    VideoReader video(file, {.from = place.time});
    const std::optional<VideoFrame> frame = video.next();
    if (!frame) throw Error(Errc::io, file, "the file changed while it was being read");
    samples.push_back(sample_at(stills, frame->image, drawn_in(frame->image, place.boxes.front().box)));
  }
  return std::ranges::max(samples, {}, [](const FaceSample& sample) { return sample.quality * sample.clarity; });
}

}  // namespace

std::vector<DrawnFace> faces_drawn_on_photo(Stills& stills, const ListedFile& photo, std::span<const Box> boxes) {
  const Image picture = read_photo(photo.path, [](const Error& /*the scan has told*/) {});
  std::vector<DrawnFace> faces;
  for (const Box& drawn : boxes) {
    const Box box = drawn_in(picture.view(), drawn);
    faces.push_back(drawn_face(photo, {Decision::Kind::is_face}, std::array{StoredFrame{.boxes = {{1, box}}}},
                               sample_at(stills, picture.view(), box)));
  }
  return faces;
}

DrawnFace face_drawn_on_video(Stills& stills, const ListedFile& video, double time, const Box& drawn) {
  if (const bool is_within = time >= 0 && time <= video.scan.summary.duration; !is_within)
    throw Error(Errc::invalid_argument, "that moment is not in the part of the video that was scanned");
  VideoReader reader(video.path, {std::max(time - kSecondsReadBack, 0.0), time + kSecondsFollowedOn});
  const auto grey_of = [&](const VideoFrame& frame) {
    GreyFrame grey;
    grey.assign(frame.image, static_cast<int>(std::max(drawn_in(frame.image, drawn).side() / kPatchPixels, 1.0F)));
    grey.view();  // The reader's pixels do not last.
    return grey;
  };
  std::deque<std::pair<GreyFrame, StoredFrame>> earlier;
  std::optional<VideoFrame> frame = reader.next();
  for (; frame && !frame->is_last && is_from(time, frame->time + frame->duration); frame = reader.next()) {
    earlier.emplace_front(grey_of(*frame), StoredFrame{frame->index, frame->time});
    if (earlier.size() > kFramesFollowedBack) earlier.pop_back();
  }
  if (!frame) throw Error(Errc::not_found, video.path, "has no frame at that time");

  const Box box = drawn_in(frame->image, drawn);
  FaceSample sample = sample_at(stills, frame->image, box);
  sample.time = frame->time;
  std::vector<StoredFrame> places{{frame->index, frame->time, {{1, box}}}};
  PatchFollower back(grey_of(*frame), box), on = back;
  for (auto kept = earlier.begin(); kept != earlier.end() && !places.back().boxes.empty(); ++kept)
    places.push_back(back.find(kept->first, kept->second));
  std::ranges::reverse(places);
  while (!places.back().boxes.empty() && (frame = reader.next()))
    places.push_back(on.find(grey_of(*frame), {frame->index, frame->time}));
  return drawn_face(video, {Decision::Kind::is_face}, places, std::move(sample));
}

DrawnFace part_split_off(Stills& stills, const ListedFile& video, std::string_view places,
                         std::span<const float> vector, double time) {
  const std::vector<StoredFrame> frames = frames_in(places);
  // A player's clock lies within the frame that it shows.
  auto split = std::ranges::upper_bound(frames, time + kRoundingSeconds, {}, &StoredFrame::time);
  if (split != frames.begin()) --split;
  std::vector<StoredFrame> before(frames.begin(), split), after(split, frames.end());
  FaceSample first = best_look(stills, video.path, before), second = best_look(stills, video.path, after);
  const double moment = split->time - kRoundingSeconds / 2;
  if (dot(first.vector, vector) < dot(second.vector, vector)) {
    before.push_back({split->number, split->time});
    return drawn_face(video, {Decision::Kind::is_apart, 0, {0, moment}}, before, std::move(first));
  }
  after.insert(after.begin(), {before.back().number, before.back().time});
  return drawn_face(video, {Decision::Kind::is_apart, 0, {moment, kWholeFile.to}}, after, std::move(second));
}

std::vector<DrawnFace> faces_drawn_before(Stills& stills, const ListedFile& file,
                                          std::span<const PlacedDecision> decisions) {
  std::vector<DrawnFace> faces;
  Image photo;
  const auto look_along = [&](const std::vector<StoredFrame>& places) {
    if (!file.scan.summary.is_photo) return best_look(stills, file.path, places);
    if (places.empty() || places.front().boxes.empty()) throw Error(Errc::bad_format, "a drawn face has no place");
    if (photo.empty()) photo = read_photo(file.path, [](const Error& /*the scan tells*/) {});
    return sample_at(stills, photo.view(), drawn_in(photo.view(), places.front().boxes.front().box));
  };
  for (const PlacedDecision& decision : decisions) {
    if (!decision.makes_a_track()) continue;
    try {
      faces.push_back({file.scan.picture, decision,
                       is_erased_in(decision, decisions) ? FaceSample() : look_along(frames_in(decision.boxes))});
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): an edit may have cut it off.
    }
  }
  return faces;
}

}  // namespace l1face
