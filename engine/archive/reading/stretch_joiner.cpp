#include "engine/archive/reading/stretch_joiner.h"

#include <algorithm>
#include <cmath>

#include "engine/identity/named_stream.h"
#include "engine/identity/thresholds.h"
#include "engine/vision/clarity.h"
#include "tracking/assignment.h"

namespace l1face {
namespace {

using tracking::kUnassigned;

/// Two boxes in a seam's frame are one face from this intersection over union on.
constexpr float kSeamOverlap = 0.4F;
/// Their tracks are still kept apart if the later one and the earlier one's first looks are less alike than this share
/// of the way from the pair threshold to 1, as when one face has dissolved into another around the seam. Higher splits
/// more turning heads.
constexpr float kSeamSimilarity = 0.04F;

// A face that was out of sight at the seam. Looser limits join lookalikes, and stricter ones leave it two tracks.
constexpr float kSameViewLikeness = 0.8F;
constexpr float kSidesASecond = 3;

std::optional<Box> box_of(int64_t track, const std::optional<Seam>& seam) {
  if (!seam) return std::nullopt;
  for (const StoredBox& box : seam->frame.boxes) {
    if (box.track == track && !box.is_guess) return box.box;
  }
  return std::nullopt;
}

}  // namespace

bool meet(const StretchRecord& earlier, const StretchRecord& later) {
  const auto view = [](const Seam& seam) { return std::tuple(seam.frame.time, seam.width, seam.height); };
  return earlier.end && later.start && view(*earlier.end) == view(*later.start);
}

StretchJoiner::StretchJoiner(const Pack& pack)
    : pair_threshold_(pack.pair_threshold), same_face_(same_face_threshold(pack)), surroundings_(pack.pair_threshold) {}

bool StretchJoiner::is_another(const TrackState& earlier, const tracking::Evidence& later) const {
  return earlier.evidence.first_good() && later.first_good() &&
         earlier.evidence.similarity_to_past({.embedding = later.pooled(), .time = earlier.last_seen}) <
             std::lerp(pair_threshold_, 1.0F, kSeamSimilarity);
}

float StretchJoiner::gain_of_joining(const Open& earlier, const TrackHistory& later,
                                     const std::optional<Box>& at_seam) const {
  const tracking::Evidence &before = earlier.state->evidence, &after = later.state.evidence;
  if (earlier.at_seam && at_seam) {
    const float overlap = iou(*earlier.at_seam, *at_seam);
    return overlap >= kSeamOverlap && !is_another(*earlier.state, after) ? 1 + overlap : 0;
  }
  if (!earlier.ends || !later.ends || std::min(before.clarity(), after.clarity()) < kComparableClarity) return 0;
  const auto gap = static_cast<float>(later.state.first_seen - earlier.state->last_seen);
  const Box &left = earlier.ends->last.face.box, &taken = later.ends->first.face.box;
  const bool is_near = gap >= 0 && gap <= kLostTime &&
                       distance(left.centre(), taken.centre()) < left.side() * (1 + kSidesASecond * gap) &&
                       earlier.ends->last.backdrop.likeness(later.ends->first.backdrop) > kSameViewLikeness;
  return is_near ? dot(before.pooled(), after.pooled()) - same_face_ : 0;
}

std::vector<int> StretchJoiner::pair_up(const StretchRecord& stretch) const {
  std::vector<float> gains;
  for (const TrackHistory& later : stretch.histories) {
    const std::optional<Box> at_seam = box_of(later.state.id, stretch.start);
    for (const Open& earlier : open_) gains.push_back(gain_of_joining(earlier, later, at_seam));
  }
  return tracking::assign(gains, stretch.histories.size(), open_.size());
}

StretchJoiner::Open StretchJoiner::start(const TrackRecord& part, const TrackHistory& history) {
  Open open{std::make_shared<TrackState>(history.state), history.ends};
  open.state->id = std::ssize(whole_.tracks) + 1;
  whole_.tracks.emplace_back(part).number = open.state->id;
  return open;
}

StretchJoiner::Open StretchJoiner::extend(Open open, const TrackRecord& part, const TrackHistory& history) {
  TrackState& state = *open.state;
  state.last_seen = history.state.last_seen;
  state.strong_sightings += history.state.strong_sightings;
  state.looks_as_face += history.state.looks_as_face;
  state.evidence.add_all(history.state.evidence.looks(), history.state.evidence.count());
  if (open.ends && history.ends) open.ends->last = history.ends->last;

  TrackRecord& track = whole_.tracks[state.id - 1];
  for (const Span& span : part.spans) {
    if (span.from - track.spans.back().to > kMaxGapSeconds) track.spans.push_back(span);
    track.spans.back().to = span.to;
  }
  track.vector = state.evidence.pooled();
  track.quality = std::max(track.quality, part.quality);
  track.is_doubtful = state.is_no_face() || (track.is_doubtful && part.is_doubtful && state.is_brief(0));
  return open;
}

void StretchJoiner::add(const StretchRecord& stretch) {
  const std::vector<int> earlier = pair_up(stretch);
  std::vector<Open> open;
  std::map<int64_t, int64_t> numbers;
  for (size_t i = 0; i < earlier.size(); ++i) {
    const TrackRecord& part = stretch.record.tracks[i];
    const TrackHistory& history = stretch.histories[i];
    const bool is_new = earlier[i] == kUnassigned;
    if (is_new && history.state.strong_sightings == 0) continue;  // It was only taken up in case it continued one.
    const bool looks_better =
        is_new || history.state.evidence.best_worth() > open_[earlier[i]].state->evidence.best_worth();
    Open& joined = open.emplace_back(is_new ? start(part, history) : extend(open_[earlier[i]], part, history));
    joined.at_seam = box_of(part.number, stretch.end);
    TrackState& state = *joined.state;
    // The seam's frame belongs to the next stretch.
    if (joined.at_seam) state.last_seen = std::nextafter(state.last_seen, 0.0);
    if (joined.ends) surroundings_.remember(joined.state, *joined.ends);
    state.forerunner = joined.ends ? surroundings_.forerunner_of(state) : 0;

    TrackRecord& track = whole_.tracks[state.id - 1];
    track.traits = traits_of(state);
    if (looks_better && part.crop)
      track.crop = {whole_.spool.append(stretch.record.spool.read(part.crop->jpeg)), part.crop->landmarks};
    numbers[part.number] = state.id;
  }
  open_ = std::move(open);
  add_frames(stretch, numbers);
  const ScanSummary& summary = stretch.record.summary;
  whole_.summary.duration = summary.duration;
  // Of several faults the first is told, unless the file ends badly.
  if (!summary.damage.empty() && (whole_.summary.damage.empty() || !stretch.end))
    whole_.summary.damage = summary.damage;
}

void StretchJoiner::add_frames(const StretchRecord& stretch, const std::map<int64_t, int64_t>& numbers) {
  const int64_t shift = stretch.start ? next_frame_ - stretch.start->frame.number : 0;
  if (stretch.end) next_frame_ = stretch.end->frame.number + shift;
  for (const Spool::Piece run : stretch.record.frames) {
    std::string packed;
    unpack_frames(stretch.record.spool.read(run), [&](StoredFrame frame) {
      frame.number += shift;
      for (StoredBox& box : frame.boxes) {
        const auto found = numbers.find(box.track);
        box = found != numbers.end() ? StoredBox{found->second, box.box, box.is_guess} : StoredBox{0, box.box, true};
      }
      std::ranges::sort(frame.boxes, {}, &StoredBox::track);
      pack_frame(frame, packed);
    });
    whole_.frames.push_back(whole_.spool.append(packed));
  }
}

}  // namespace l1face
