#include <fmt/format.h>
#include <l1face/gallery.h>

#include "engine/api/internals.h"
#include "engine/identity/namer.h"
#include "engine/people/check_people.h"
#include "engine/people/enroller.h"
#include "engine/people/exchange_people.h"
#include "engine/people/face_samples.h"
#include "engine/people/settle_precision.h"
#include "engine/people/stored_faces.h"
#include "engine/vision/quality.h"

namespace l1face {
namespace {

std::shared_ptr<WatchedGallery> open_for(const Models& models, const std::filesystem::path& file) {
  return std::make_shared<WatchedGallery>(file, embedder_of(Internals::networks(models)));
}

}  // namespace

/// An estimate takes far longer than a search, so it is kept while the gallery stays the same.
class Gallery::KeptThresholds {
 public:
  Thresholds of(const Gallery& gallery) {
    const std::lock_guard lock(mutex_);
    drop_if_stale(gallery);
    if (!kept_) kept_.emplace(Internals::networks(gallery.models()).pack(), *gallery.people_->roster());
    return *kept_;
  }

  NameThreshold for_naming(const Gallery& gallery, float false_alarm) {
    const std::lock_guard lock(mutex_);
    drop_if_stale(gallery);
    if (!naming_ || false_alarm_ != false_alarm)
      naming_.emplace(Internals::networks(gallery.models()).pack(), *gallery.people_->roster(),
                      NamingOptions{false_alarm});
    false_alarm_ = false_alarm;
    return *naming_;
  }

 private:
  void drop_if_stale(const Gallery& gallery) {
    if (const int64_t revision = gallery.revision(); std::exchange(revision_, revision) == revision) return;
    kept_.reset();
    naming_.reset();
  }

  std::mutex mutex_;
  std::optional<Thresholds> kept_;
  std::optional<NameThreshold> naming_;
  float false_alarm_ = 0;
  int64_t revision_ = 0;
};

Gallery::Gallery(Models models, std::shared_ptr<WatchedGallery> people)
    : GalleryFile(std::move(people)), models_(std::move(models)), thresholds_(std::make_shared<KeptThresholds>()) {}

Gallery::Gallery(const std::filesystem::path& file, const Models& models)
    : Gallery(models, open_for(models, fixed_path(file))) {}

Gallery Gallery::in_memory(const Models& models) { return {models, open_for(models, {})}; }

size_t Gallery::enroll(std::string_view name, const ImageView& picture, const EnrollOptions& options) {
  const std::string stored_name = canonical_name(name);
  require_usable(picture);
  Stills& stills = Internals::stills(models_);
  return Enroller(stills, *people_, options)
      .enroll(stored_name, sample_faces(stills, picture), source_of(picture))
      .added;
}

size_t Gallery::enroll(std::string_view name, const std::filesystem::path& file, const EnrollOptions& options) {
  const Enrolment result = enroll(std::array{PersonFiles{canonical_name(name), {file}}}, options).front();
  if (!result.failures.empty()) throw Error(result.failures.front());
  return result.added;
}

std::vector<Enrolment> Gallery::enroll(std::span<const PersonFiles> people, const EnrollOptions& options) {
  return Enroller(Internals::stills(models_), *people_, options).enroll(people);
}

size_t Gallery::add(std::span<const std::string> names, std::span<const float> vectors) {
  const size_t dim = models_.dim();
  if (vectors.size() != names.size() * dim) {
    throw Error(Errc::dimension_mismatch,
                fmt::format("got {} values for {} names, but each name needs {}", vectors.size(), names.size(), dim));
  }
  if (names.empty()) return 0;
  const auto feed = [&](const GalleryDatabase::Visitor& add) {
    for (size_t i = 0; i < names.size(); ++i) add(names[i], template_from(vectors.subspan(i * dim, dim)));
  };
  return people_->add(embedder_of(Internals::networks(models_)), feed).added;
}

Additions Gallery::import_vectors(const std::filesystem::path& npy_file, const std::filesystem::path& names_file,
                                  const WarningSink& warn, const ProgressSink& progress) {
  return l1face::import_vectors(*people_, embedder_of(Internals::networks(models_)), NpyMatrix(npy_file), names_file,
                                warn, progress);
}

std::vector<std::vector<NamedMatch>> Gallery::search(std::span<const float> vectors, size_t k,
                                                     const NamingOptions& options) const {
  options.check();
  if (k == 0) throw Error(Errc::invalid_argument, "k must be at least 1");
  if (vectors.size() % models_.dim() != 0) {
    throw Error(Errc::dimension_mismatch,
                fmt::format("got {} values, but each vector needs {}", vectors.size(), models_.dim()));
  }
  const std::shared_ptr<const Roster> roster = Internals::fresh_roster(*this);
  const NameThreshold needed =
      options.threshold ? NameThreshold(*options.threshold) : thresholds_->for_naming(*this, options.false_alarm);
  k = std::clamp<size_t>(roster->people(), 1, k);
  const Rankings found(*roster, vectors, k, options.search_mode);
  std::vector<std::vector<NamedMatch>> rows(found.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    const float cosine = needed.for_face(found.nearest(row));
    for (size_t rank = 0; rank < k && found.nearest(row, rank).id != Index::kNoId; ++rank) {
      const Nearest match = found.nearest(row, rank);
      rows[row].push_back({std::string(roster->name(match.id)), match.score, match.score >= cosine, cosine});
    }
  }
  return rows;
}

std::vector<SearchedFace> Gallery::search(const ImageView& picture, std::span<const DetectedFace> faces, size_t k,
                                          const NamingOptions& options) const {
  require_usable(picture);
  Stills& stills = Internals::stills(models_);
  std::vector<SearchedFace> found;
  for (const DetectedFace& face : faces) {
    const EmbeddedFace embedded = stills.embed(std::array{FaceToEmbed{picture, face.landmarks}}).front();
    const float clarity =
        stills.models().clarity().of(embedded, look_at(picture, {face.box, face.landmarks, face.confidence}));
    for (NamedMatch& match :
         found.emplace_back(SearchedFace{embedded.vector, search(embedded.vector, k, options).at(0)}).nearest) {
      match.threshold = raised_for(clarity, match.threshold);
      match.matched = match.score >= match.threshold;
    }
  }
  return found;
}

void Gallery::add_person(std::string_view name) {
  if (find(canonical_name(name))) return;
  people_->create();
  people_->edit([&](GalleryDatabase& file) { file.add_person(name); });
}

NamedVectors Gallery::vectors() const {
  NamedVectors all;
  people_->read([&](const GalleryDatabase& file) {
    file.for_each_template([&](const std::string& name, const Template& face) {
      all.names.push_back(name);
      all.vectors.insert(all.vectors.end(), face.vector.begin(), face.vector.end());
    });
  });
  return all;
}

bool Gallery::empty() const { return people_->roster()->size() == 0; }

float Gallery::threshold(float false_alarm) const {
  return thresholds_->of(*this).for_roster(*people_->roster(), false_alarm);
}

std::string Gallery::threshold_basis() const { return thresholds_->of(*this).calibration().origin; }

Doubts Gallery::find_doubts(const ProgressSink& progress) const {
  Doubts doubts;
  people_->read([&](const GalleryDatabase& file) {
    doubts = l1face::find_doubts(file, Internals::networks(models_).pack(), progress);
  });
  return doubts;
}

std::optional<Precision> Gallery::try_int8(std::span<const std::filesystem::path> photos) const {
  std::optional<Precision> verdict = models_.try_int8(photos);
  if (!verdict)
    people_->read(
        [&](const GalleryDatabase& file) { verdict = settle_precision(Internals::stills(models_), {}, &file); });
  return verdict;
}

void Gallery::refresh() { people_->refresh(); }
int64_t Gallery::revision() const { return people_->serial(); }

}  // namespace l1face
