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
  naming_frames_ = frames_from(catalogue.index().frames(naming));
}

Replay::Identity Replay::identity_in(const FileFaces& faces, int64_t track, double time) const {
  const KeptFace* face = faces.at(track, time);
  return {face, face != nullptr ? wanted_.who_is(*face, catalogue_.names()) : std::nullopt};
}

// A face can lie just on either side of a name in two scans, and a copy must show whom the table shows. Between two
// frames of a faster scan there may be a cut, so those must agree.
Replay::Identity Replay::identity_of(const StoredBox& box, double time) const {
  const auto in_frame = [&](const StoredFrame& frame) {
    const StoredBox* same = box_on({&frame, 1}, frame.time, box.box);
    return same != nullptr && iou(same->box, box.box) > kSameFaceInTwoScans
               ? std::optional(identity_in(naming_faces_, same->track, frame.time))
               : std::nullopt;
  };
  const auto next = std::ranges::lower_bound(naming_frames_, time - kRoundingSeconds, {}, &StoredFrame::time);
  if (!box.is_guess && next != naming_frames_.end()) {
    const bool is_now = next->time < time + kRoundingSeconds || next == naming_frames_.begin();
    const std::optional<Identity> after = in_frame(*next), before = is_now ? after : in_frame(*(next - 1));
    if (before && after && before->who == after->who) return *after;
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

MaskPlan Replay::plan() const {
  std::vector<HeadFrame> frames;
  catalogue_.index().frames(scan_.id)([&](const StoredFrame& frame) { frames.push_back(heads_in(frame)); });
  return {std::move(frames), catalogue_.index().decisions().in(scan_.picture)};
}

void Replay::play(const std::function<void(const FrameResult&)>& sink) {
  std::vector<MaskedFrame> masked;
  if (settings_from(scan_.settings).for_hiding) masked = plan().frames_between(-INFINITY, INFINITY);
  size_t place = 0;
  catalogue_.index().frames(scan_.id)([&](const StoredFrame& stored) {
    FrameResult frame{stored.number, stored.time};
    frame.masks = place < masked.size() ? std::move(masked[place++].masks) : masks_for(heads_in(stored).heads);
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
