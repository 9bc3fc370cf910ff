#include "engine/archive/questions/replay.h"

#include "engine/archive/questions/file_lists.h"
#include "engine/archive/reading/recorder.h"

namespace l1face {
namespace {

/// Of its two boxes in one frame. Less could be a neighbour's.
constexpr float kSameFaceInTwoScans = 0.5F;

}  // namespace

Replay::Replay(Catalogue& catalogue, const StoredScan& scan, const Selection& wanted)
    : catalogue_(catalogue), scan_(scan), wanted_(wanted), faces_(catalogue.faces(scan.id)) {
  const int64_t naming = naming_scan(catalogue.index(), scan);
  if (naming == scan.id) return;
  naming_faces_ = catalogue.faces(naming);
  catalogue.index().frames(naming)([&](const StoredFrame& frame) { naming_frames_.push_back(frame); });
}

Replay::Identity Replay::identity_in(const FileFaces& faces, int64_t track, double time) const {
  const KeptFace* face = faces.at(track, time);
  return {face, face != nullptr ? wanted_.who_is(*face, catalogue_.names()) : std::nullopt};
}

// A face can lie just on either side of a name in two scans, and a copy must show whom the table shows.
Replay::Identity Replay::identity_of(const StoredBox& box, double time) const {
  const auto frame = std::ranges::lower_bound(naming_frames_, time - kRoundingSeconds, {}, &StoredFrame::time);
  if (!box.is_guess && frame != naming_frames_.end() && frame->time < time + kRoundingSeconds) {
    const auto overlap = [&](const StoredBox& other) { return iou(other.box, box.box); };
    const auto same = std::ranges::max_element(frame->boxes, {}, overlap);
    if (same != frame->boxes.end() && overlap(*same) > kSameFaceInTwoScans)
      return identity_in(naming_faces_, same->track, time);
  }
  return identity_in(faces_, box.track, time);
}

HeadFrame Replay::heads_in(const StoredFrame& frame) const {
  HeadFrame heads{frame.time, frame.is_cut};
  for (const StoredBox& box : frame.boxes) {
    const auto [face, who] = identity_of(box, frame.time);
    heads.heads.push_back({box.box, box.track, box.is_guess, who && !who->is_stranger,
                           face != nullptr ? catalogue_.names().groups.whole(face->group) : 0});
  }
  return heads;
}

std::vector<Masks> Replay::masks_with_hindsight() {
  std::vector<HeadFrame> frames;
  catalogue_.index().frames(scan_.id)([&](const StoredFrame& frame) { frames.push_back(heads_in(frame)); });
  std::vector<Masks> masks;
  for (const HeadFrame& frame : frames) masks.push_back({.clear = clear_boxes(frame.heads)});
  for (const MaskPath& path : mask_paths(frames)) {
    for (size_t i = path.first; const Box& box : path.boxes) masks[i++].hidden.push_back(box);
  }
  return masks;
}

void Replay::play(const std::function<void(const FrameResult&)>& sink) {
  std::vector<Masks> masks = settings_from(scan_.settings).for_hiding ? masks_with_hindsight() : std::vector<Masks>();
  size_t place = 0;
  catalogue_.index().frames(scan_.id)([&](const StoredFrame& stored) {
    FrameResult frame{stored.number, stored.time};
    frame.masks = place < masks.size() ? std::move(masks[place++]) : masks_for(heads_in(stored).heads);
    for (const StoredBox& box : stored.boxes) {
      const auto [face, who] = identity_of(box, stored.time);
      if (!who || box.is_guess) continue;
      frame.faces.push_back({.track = box.track,
                             .box = box.box,
                             .name = catalogue_.names().name_of(*who),
                             .unknown = who->is_stranger ? who->id : 0,
                             .score = face->nearest.score,
                             .maybe = catalogue_.names().maybe_name_of(*who)});
    }
    sink(frame);
  });
}

}  // namespace l1face
