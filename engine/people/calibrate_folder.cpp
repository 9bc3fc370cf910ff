#include "engine/people/calibrate_folder.h"

#include <fmt/format.h>
#include <l1face/enrolment.h>
#include <l1face/outputs.h>

#include "engine/core/files.h"
#include "engine/core/progress.h"
#include "engine/media/folders.h"
#include "engine/people/embed_photos.h"
#include "engine/people/error_curves.h"
#include "models/pack_file.h"
#include "models/user_settings.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

/// Of the progress. Comparing takes the rest, which is about right for some thousands of photos.
constexpr double kEmbeddingShare = 0.95;
constexpr size_t kLargestListedGallery = 1'000'000;

/// Adds each face's photo to `found`.
std::vector<LabelledFace> embed_people(Stills& stills, std::span<const PersonFiles> people,
                                       const CalibrateOptions& options, std::vector<fs::path>& found) {
  std::vector<fs::path> photos;
  std::vector<size_t> owners;
  for (size_t person = 0; person < people.size(); ++person) {
    photos.insert(photos.end(), people[person].files.begin(), people[person].files.end());
    owners.resize(photos.size(), person);
  }
  std::vector<LabelledFace> faces;
  const PhotoOptions central{FaceChoice::central, options.threads, part_of(options.progress, 0, kEmbeddingShare)};
  embed_photos(stills, photos, central, [&](size_t i, const PhotoEmbedding& photo) {
    if (!photo.vector.empty()) {
      found.push_back(photos[i]);
      faces.push_back({owners[i], photo.vector});
    } else if (options.left_out) {
      options.left_out(
          photo.error.value_or(Error(Errc::no_usable_face, photos[i], "no face was found, so it is left out")));
    }
  });
  return faces;
}

std::vector<CalibrationResult::Row> list_thresholds(const PairScores& scores, const Likeness& likeness) {
  const double rarest_measured =
      std::pow(10, 1.0 - Calibration::kFirstDecade - static_cast<double>(measurable_cosines(scores.people)));
  std::vector<CalibrationResult::Row> rows;
  for (size_t templates = 1; templates <= kLargestListedGallery; templates *= 10) {
    const float threshold = likeness.cosine_for(likeness.bar(templates));
    const auto matched =
        scores.same_person.empty() ? std::nullopt : std::optional(scores.same_person.share_from(threshold));
    rows.push_back(
        {templates, threshold, matched, kDefaultFalseAlarm / static_cast<double>(templates) >= rarest_measured});
  }
  return rows;
}

}  // namespace

CalibrationResult calibrate_folder(Stills& stills, const fs::path& folder, const CalibrateOptions& options) {
  std::vector<PersonFiles> people = people_in(folder);
  for (PersonFiles& person : people) std::erase_if(person.files, std::not_fn(counts_as_photo));
  std::erase_if(people, [](const PersonFiles& person) { return person.files.empty(); });
  if (people.size() < kMinPeopleToCalibrate) {
    throw Error(Errc::invalid_argument, folder,
                fmt::format("calibrating needs at least {} people, a sub-folder each, and it holds {}",
                            kMinPeopleToCalibrate, people.size()));
  }
  const Pack& pack = stills.models().pack();
  CalibrationResult result{.file = user_calibration_file(pack), .curves = options.curves};
  std::optional<AtomicFile> curves;  // A bad place for the user's file shows before the work.
  if (!options.curves.empty()) {
    refuse_to_overwrite(options.curves, {&result.file, 1});
    refuse_to_destroy(options.curves, Output::chart);
    curves.emplace(options.curves);
  }

  const std::vector<LabelledFace> faces = embed_people(stills, people, options, result.photos);
  const double half_compared = std::midpoint(kEmbeddingShare, 1.0);
  const PairScores scores = score_pairs(faces, part_of(options.progress, kEmbeddingShare, half_compared));
  Calibration calibration = about_file(folder, [&] { return calibrate(scores); });
  calibration.whitening =
      std::make_shared<Whitening>(fit_whitening(faces, part_of(options.progress, half_compared, 1)));
  const Likeness likeness(Pack{.pair_threshold = pack.pair_threshold, .calibration = calibration});
  save_calibration(result.file, calibration);
  if (!curves) curves.emplace(result.curves = fs::path(result.file).replace_extension(".svg"));
  curves->write(draw_error_curves(scores, likeness));
  curves->commit();

  const FacePair& closest = scores.closest_strangers;
  result.people = scores.people;
  result.thresholds = list_thresholds(scores, likeness);
  result.most_alike = {result.photos[closest.first], result.photos[closest.second]};
  result.most_alike_cosine = closest.cosine;
  return result;
}

}  // namespace l1face
