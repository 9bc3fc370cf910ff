#include "engine/people/face_samples.h"

#include <algorithm>
#include <cmath>

#include "engine/core/files.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/photo.h"
#include "engine/media/video/video_reader.h"
#include "engine/people/stored_faces.h"
#include "engine/vision/quality.h"

namespace l1face {
namespace {

/// The subject is among the most prominent, and each further face costs an embedding.
constexpr size_t kMaxFacesPerPicture = 8;
/// Closer frames are nearly the same picture.
constexpr double kMinSecondsBetweenSamples = 1;
/// More looks find a better frame, and cost a search of the whole picture each.
constexpr double kMinSecondsBetweenLooks = 0.25;
constexpr double kLooksPerVideo = 120;

std::string_view weakness_of(const Quality& quality) {
  return std::min<std::pair<float, std::string_view>>({{quality.size, "too small"},
                                                       {quality.sharpness * quality.sharpness, "too blurred"},
                                                       {quality.pose, "turned too far away"},
                                                       {quality.exposure, "too dark or washed out"},
                                                       {quality.visibility, "covered, or partly outside the picture"}})
      .second;
}

std::pair<bool, float> merit(const FaceSample& sample) { return {flaw_of(sample).empty(), sample.quality}; }

/// The face's area, halved at a quarter of the picture from its centre.
float prominence(const Face& face, const ImageView& image) {
  const Point centre = face.box.centre();
  const float offset = 4 * std::hypot(centre.x / image.width - 0.5F, centre.y / image.height - 0.5F);
  return face.box.area() / (1 + offset * offset);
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

/// Adds one frame's faces to the people seen so far. Two faces in a frame are never one person.
void merge(std::vector<Candidate>& people, std::vector<Candidate> faces, float pair_threshold) {
  std::vector<bool> taken(people.size());
  for (Candidate& face : faces) {
    std::optional<size_t> match;
    float best = pair_threshold;
    for (size_t i = 0; i < taken.size(); ++i) {
      const float score = people[i].similarity_to(face.samples.front().vector);
      if (taken[i] || score < best) continue;
      match = i;
      best = score;
    }
    if (!match) {
      people.push_back(std::move(face));
      continue;
    }
    taken[*match] = true;
    people[*match].prominence += face.prominence;
    offer(people[*match].samples, std::move(face.samples.front()));
  }
}

std::vector<Candidate> sample_video(Stills& stills, const std::filesystem::path& file, const ProgressSink& progress) {
  VideoReader video(file);
  std::vector<Candidate> people;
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
  return people;
}

}  // namespace

std::vector<Candidate> sample_faces(Stills& stills, const ImageView& picture) {
  std::vector<Face> faces = stills.detect(picture);
  std::ranges::sort(faces, std::greater(), [&](const Face& face) { return prominence(face, picture); });
  faces.resize(std::min(faces.size(), kMaxFacesPerPicture));

  std::vector<Candidate> candidates;
  for (const Face& face : faces) {
    const Quality quality = look_at(picture, face).quality;
    FaceSample sample{stills.embed(picture, face.landmarks), stored_crop(crop_face(picture, face.landmarks)),
                      quality.overall(), face.box.height, weakness_of(quality)};
    candidates.push_back({{std::move(sample)}, prominence(face, picture)});
  }
  return candidates;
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
