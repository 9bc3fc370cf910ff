#include "engine/jobs/people/face_samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/core/files.h"
#include "engine/io/media_kind.h"
#include "engine/io/photo.h"
#include "engine/io/video_reader.h"
#include "engine/jobs/stored_faces.h"
#include "engine/vision/quality.h"

namespace l1face {
namespace {

constexpr size_t kMaxFacesPerPicture = 8;
constexpr size_t kMaxSamplesPerVideo = 5;
constexpr double kMinSecondsBetweenSamples = 1;  // Closer frames are nearly the same picture.
constexpr double kMinSecondsBetweenLooks = 0.25;
constexpr double kLooksPerVideo = 120;
constexpr float kMinFaceHeight = 32;
constexpr float kMinSharpness = 0.3F;
constexpr float kMinExposure = 0.2F;

/// A poor template misses its own person and draws other poor faces, for as long as it is in the gallery.
std::string flaw_of(const Face& face, const Quality& quality) {
  if (face.box.height < kMinFaceHeight) {
    return fmt::format("the face is too small: {} pixels high, where {} are needed", static_cast<int>(face.box.height),
                       kMinFaceHeight);
  }
  if (quality.exposure < kMinExposure) return "the face is too dark or washed out";
  if (quality.sharpness < kMinSharpness) return "the face is too blurred";
  return "";
}

std::pair<bool, float> merit(const FaceSample& sample) { return {sample.flaw.empty(), sample.quality}; }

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
  if (samples.size() > kMaxSamplesPerVideo) samples.pop_back();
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

}  // namespace

float Candidate::similarity_to(std::span<const float> vector) const {
  float best = -1;
  for (const FaceSample& sample : samples) best = std::max(best, similarity(sample.vector, vector));
  return best;
}

FaceSampler::FaceSampler(const FaceModels& models, bool keep_crops)
    : detector_(models), embedder_(models), pair_threshold_(models.pack().pair_threshold), keep_crops_(keep_crops) {}

std::vector<Candidate> FaceSampler::sample(const std::filesystem::path& file, const Progress& progress) {
  const MediaKind kind = media_kind(file);
  if (kind == MediaKind::other) throw file_error(Errc::bad_format, file, "not a photo or a video");
  return about_file(
      file, [&] { return kind == MediaKind::video ? sample_video(file, progress) : sample(read_photo(file).view()); });
}

std::vector<Candidate> FaceSampler::sample(const ImageView& image, double time) {
  std::vector<Face> faces = detector_.detect(image);
  std::ranges::sort(faces, std::greater(), [&](const Face& face) { return prominence(face, image); });
  faces.resize(std::min(faces.size(), kMaxFacesPerPicture));

  std::vector<Candidate> candidates;
  for (const Face& face : faces) {
    const Quality quality = look_at(image, face).quality;
    FaceSample sample{.vector = embedder_.embed(image, face.landmarks),
                      .time = time,
                      .quality = quality.overall(),
                      .flaw = flaw_of(face, quality)};
    if (keep_crops_) sample.crop = stored_crop(crop_face(image, face.landmarks));
    candidates.push_back({{std::move(sample)}, prominence(face, image)});
  }
  return candidates;
}

std::vector<Candidate> FaceSampler::sample_video(const std::filesystem::path& file, const Progress& progress) {
  VideoReader video(file);
  std::vector<Candidate> people;
  double next_look = 0;
  while (const std::optional<VideoFrame> frame = video.next()) {
    // A file may claim no length, or too short a one. The looks then thin out as it goes on.
    const double length = std::max(video.duration(), frame->time);
    if (progress) progress(length > 0 ? frame->time / length : 0);
    if (frame->index > 0 && frame->time < next_look) continue;
    next_look = frame->time + std::max(kMinSecondsBetweenLooks, length / kLooksPerVideo);
    merge(people, sample(frame->image, frame->time), pair_threshold_);
  }
  if (const std::optional<std::string> damage = video.damage()) throw Error(Errc::bad_format, *damage);
  return people;
}

}  // namespace l1face
