#include "engine/people/face_samples.h"

#include <algorithm>
#include <cmath>

#include "engine/core/files.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/photo.h"
#include "engine/media/video/video_reader.h"
#include "engine/tags/face_tags.h"
#include "tracking/assignment.h"

namespace l1face {
namespace {

/// Closer frames are nearly the same picture.
constexpr double kMinSecondsBetweenSamples = 1;
/// More looks find a better frame, and cost a search of the whole picture each.
constexpr double kMinSecondsBetweenLooks = 0.25;
constexpr double kLooksPerVideo = 120;
/// Two faces of this quality and clarity that do not match are two people, even in the same place.
constexpr float kClearSample = 0.6F;
constexpr float kSamePlaceOverlap = 0.3F;

std::pair<bool, float> merit(const FaceSample& sample) {
  return {flaw_of(sample).empty(), sample.quality * sample.clarity};
}

/// Keeps the best samples that lie apart in time. `sample` is later than all that are there.
void offer(std::vector<FaceSample>& samples, FaceSample sample) {
  const auto recent = std::ranges::find_if(
      samples, [&](const FaceSample& kept) { return sample.time - kept.time < kMinSecondsBetweenSamples; });
  if (recent == samples.end()) {
    samples.push_back(std::move(sample));
  } else if (merit(sample) > merit(*recent)) {
    *recent = std::move(sample);
  }
  std::ranges::sort(samples, std::greater(), merit);
  if (samples.size() > kMaxTemplatesASource) samples.pop_back();
}

/// Someone in a video.
struct Followed {
  Candidate candidate;
  Box box;  ///< Where they were last.
  bool was_clear = false;
};

bool is_clear(const FaceSample& sample) { return sample.quality * sample.clarity >= kClearSample; }

/// Above 0 if `face` is theirs. A face that is turned, or behind a hand or a book, is that of whoever was in its place.
float claim_on(const FaceSample& face, const Followed& person, float pair_threshold) {
  const float by_face =
      face.clarity >= kComparableClarity ? person.candidate.similarity_to(face.vector) - pair_threshold : 0;
  const bool by_place = !(is_clear(face) && person.was_clear) && iou(face.box, person.box) > kSamePlaceOverlap;
  return by_face > 0 ? 1 + by_face : by_place ? 1 : 0;
}

/// Adds one frame's faces to the people seen so far. Two faces in a frame are never one person.
void merge(std::vector<Followed>& people, std::vector<Candidate> faces, float pair_threshold) {
  std::vector<float> claims;
  for (const Candidate& face : faces) {
    for (const Followed& person : people) claims.push_back(claim_on(face.samples.front(), person, pair_threshold));
  }
  const std::vector<int> owners = tracking::assign(claims, faces.size(), people.size());
  for (size_t i = 0; i < faces.size(); ++i) {
    FaceSample& face = faces[i].samples.front();
    Followed& person = owners[i] == tracking::kUnassigned ? people.emplace_back() : people[owners[i]];
    person.box = face.box;
    person.was_clear = person.was_clear || is_clear(face);
    person.candidate.prominence += faces[i].prominence;
    offer(person.candidate.samples, std::move(face));
  }
}

std::vector<Candidate> sample_video(Stills& stills, const std::filesystem::path& file, const ProgressSink& progress) {
  VideoReader video(file);
  std::vector<Followed> people;
  double next_look = 0;
  while (const std::optional<VideoFrame> frame = video.next()) {
    // A file may claim no length, or too short a one. The looks then thin out as it goes on.
    const double length = std::max(video.duration(), frame->time);
    if (progress) progress(length > 0 ? frame->time / length : 0);
    if (frame->index > 0 && frame->time < next_look) continue;
    next_look = frame->time + std::max(kMinSecondsBetweenLooks, length / kLooksPerVideo);
    std::vector<Candidate> faces = sample_faces(stills, frame->image);
    for (Candidate& face : faces) face.samples.front().time = frame->time;
    merge(people, std::move(faces), stills.models().pack().pair_threshold);
  }
  if (const std::optional<Error> damage = video.damage()) throw Error(*damage);
  std::vector<Candidate> candidates(people.size());
  std::ranges::transform(people, candidates.begin(), &Followed::candidate);
  return candidates;
}

}  // namespace

Candidate sample_face_in(Stills& stills, const std::filesystem::path& photo, const Box& region) {
  // The photo's other tags help to tell how this one is meant.
  std::vector<FaceTag> tags = read_face_tags(photo);
  const auto sides = [](const Box& box) { return std::array{box.x, box.y, box.width, box.height}; };
  auto tag = std::ranges::find(tags, sides(region), [&](const FaceTag& it) { return sides(it.box); });
  if (tag == tags.end()) tag = (tags = {{.box = region}}).begin();

  const Image picture = read_photo(photo);
  const std::vector<Face> faces = stills.detect(picture.view());
  std::vector<Box> boxes;
  boxes.reserve(faces.size());
  for (const Face& face : faces) boxes.push_back(in_shares(face.box, picture.width(), picture.height()));
  const std::optional<size_t> face = fit_tags(tags, boxes)[tag - tags.begin()].face;
  if (!face) throw Error(Errc::no_usable_face, "no face found where its tag says");
  return candidate_of(stills, picture.view(), faces[*face]);
}

std::vector<Candidate> sample_faces(Stills& stills, const std::filesystem::path& file, const ProgressSink& progress) {
  const MediaKind kind = media_kind(file);
  if (kind == MediaKind::other) throw Error(Errc::bad_format, file, "not a photo or a video");
  return about_file(file, [&] {
    return kind == MediaKind::video ? sample_video(stills, file, progress)
                                    : sample_faces(stills, read_photo(file).view());
  });
}

}  // namespace l1face
