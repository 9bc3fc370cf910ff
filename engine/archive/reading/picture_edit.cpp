#include "engine/archive/reading/picture_edit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/archive/questions/matched_tracks.h"
#include "engine/core/vectors.h"

namespace l1face {
namespace {

/// How alike a face must be to one in the picture that it has overwritten, in shares of the way from the pair threshold
/// to 1. Lower takes another photo of the same person for an edit, and higher loses a face that was edited heavily.
constexpr float kEditedFaceMargin = 0.75F;
/// Of two boxes of one face in the same frame, after an edit.
constexpr float kSameFrameOverlap = 0.7F;
/// So many of the most alike faces each suggest what the edit was.
constexpr size_t kWitnesses = 4;

struct Pair {
  const TrackRecord* before;
  const TrackRecord* after;
  float cosine;
};

/// Each later track with the earlier one that is most like it, the most alike first.
std::vector<Pair> alike_faces(std::span<const TrackRecord> earlier, std::span<const TrackRecord> later, float least) {
  if (earlier.empty() || later.empty()) return {};
  Index faces(earlier.front().vector.size());
  std::vector<int64_t> nearest(earlier.size());
  std::iota(nearest.begin(), nearest.end(), 0);
  faces.add(nearest, vectors_of(earlier));
  std::vector<float> scores(later.size());
  nearest.resize(later.size());
  faces.search(vectors_of(later), scores, nearest, {.min_score = least});
  std::vector<Pair> pairs;
  for (size_t i = 0; i < later.size(); ++i) {
    if (nearest[i] != Index::kNoId) pairs.push_back({&earlier[nearest[i]], &later[i], scores[i]});
  }
  std::ranges::sort(pairs, {}, [](const Pair& it) { return std::pair(-it.cosine, it.after->number); });
  return pairs;
}

/// The first from that time on.
std::optional<Box> box_at(std::string_view places, double time) {
  constexpr double kRounding = 0.001;
  std::optional<Box> box;
  unpack_frames(places, [&](const StoredFrame& frame) {
    if (!box && frame.time > time - kRounding && !frame.boxes.empty()) box = frame.boxes.front().box;
  });
  return box;
}

/// Either end of a track may have been cut off. Only a face that is surely the same may have moved in the frame.
void suggest_shifts(const Pair& pair, bool is_sure, const ScannedFaces& earlier, const ScannedFaces& later,
                    std::vector<Shift>& shifts) {
  const Span before = pair.before->extent(), after = pair.after->extent();
  for (const double seconds : std::set{0.0, after.from - before.from, after.to - before.to}) {
    shifts.push_back({seconds});
    const std::optional<Box> from = box_at(earlier.places_of(pair.before->number), after.from - seconds);
    const std::optional<Box> to = box_at(later.places_of(pair.after->number), after.from);
    if (!is_sure || !from || !to || from->area() <= 0) continue;
    for (const float scale : {1.0F, std::sqrt(to->area() / from->area())}) {
      shifts.push_back(
          {seconds, scale, {to->centre().x - scale * from->centre().x, to->centre().y - scale * from->centre().y}});
    }
  }
}

}  // namespace

std::string_view ScannedFaces::places_of(int64_t number) const {
  const auto found = places.find(number);
  return found != places.end() ? std::string_view(found->second) : "";
}

// What is left of a trimmed track may be other views of the face, so in a video its path has to make up for likeness.
PictureEdit edit_between(const ScannedFaces& earlier, const ScannedFaces& later, TrackFinder& finder,
                         const Pack& pack) {
  const float sure = std::lerp(pack.pair_threshold, 1.0F, kEditedFaceMargin);
  const bool is_video = std::ranges::any_of(later.tracks, [](const TrackRecord& it) { return it.extent().to > 0; });
  const float least = is_video ? pack.pair_threshold : sure;
  const std::vector<Pair> alike = alike_faces(earlier.tracks, later.tracks, least);
  std::vector<Shift> shifts;
  for (const Pair& pair : std::span(alike).first(std::min(alike.size(), kWitnesses)))
    suggest_shifts(pair, pair.cosine >= sure, earlier, later, shifts);

  PictureEdit edit;
  for (const Shift& shift : shifts) {
    decltype(edit.forerunners) in_place;
    for (const TrackRecord& before : earlier.tracks) {
      for (const int64_t number : finder.at(shifted(earlier.places_of(before.number), shift), kSameFrameOverlap)) {
        const auto after = std::ranges::lower_bound(later.tracks, number, {}, &TrackRecord::number);
        if (after != later.tracks.end() && after->number == number && dot(before.vector, after->vector) >= least)
          in_place.try_emplace(number, &before, shift.seconds);
      }
    }
    if (in_place.empty() || in_place.size() < edit.forerunners.size()) continue;
    if (in_place.size() > edit.forerunners.size()) edit = {std::move(in_place)};
    edit.shifts.push_back(shift);
  }
  for (const auto& [before, after, cosine] : alike) {
    if (cosine >= sure)
      edit.forerunners.try_emplace(after->number, before, after->extent().from - before->extent().from);
  }
  return edit;
}

}  // namespace l1face
