#include <fmt/format.h>
#include <l1face/gallery.h>

#include "engine/core/vectors.h"
#include "engine/enrolment/enroller.h"
#include "engine/enrolment/find_doubts.h"
#include "engine/enrolment/picture_faces.h"
#include "engine/enrolment/stored_faces.h"
#include "engine/identity/namer.h"
#include "engine/recognition/internals.h"
#include "engine/vision/quality.h"

namespace l1face {
namespace {

std::shared_ptr<WatchedGallery> open_for(const Models& models, const std::filesystem::path& file) {
  return std::make_shared<WatchedGallery>(file, embedder_of(Internals::networks(models)));
}

/// Holds its roster.
struct KeptNamer {
  std::shared_ptr<const Roster> roster;
  size_t templates;
  NamingOptions options;
  Namer namer;
};

KeptNamer namer_for(const Models& models, std::shared_ptr<const Roster> roster, const NamingOptions& options) {
  const size_t templates = roster->size();
  const Namer namer(Internals::networks(models).pack(), *roster, options);
  return {std::move(roster), templates, options, namer};
}

ClearFace embed_with_clarity(Stills& stills, const ImageView& picture, const DetectedFace& face) {
  const EmbeddedFace embedded = stills.embed(std::array{FaceToEmbed{picture, face.landmarks}}).front();
  return {embedded.vector,
          stills.models().clarity().of(embedded, look_at(picture, {face.box, face.landmarks, face.confidence}))};
}

/// For each row, up to `k` people. `clarities` is empty for bare vectors, which are not of one picture.
std::vector<std::vector<NamedMatch>> search_with(const KeptNamer& kept, std::span<const float> vectors, size_t k,
                                                 std::span<const float> clarities) {
  if (k == 0) throw Error(Errc::invalid_argument, "k must be at least 1");
  const Namer& namer = kept.namer;
  const size_t dim = kept.roster->index().dim();
  k = std::clamp<size_t>(kept.roster->people(), 1, k);
  const std::vector<Neighbour> found = namer.enrolled().search(vectors, k);
  const auto verdict_on = [&](size_t row, size_t rank) {
    const float clarity = clarities.empty() ? 1 : clarities[row];
    const std::vector<float> unit = unit_vector(vectors.subspan(row * dim, dim));
    return namer.by_itself(namer.enrolled().rate(found[row * k + rank], unit, clarity), clarity);
  };
  std::vector<Subject> faces(found.size() / k);
  for (size_t row = 0; row < faces.size(); ++row) faces[row].verdict = verdict_on(row, 0);
  if (!clarities.empty()) namer.name(faces);

  std::vector<std::vector<NamedMatch>> rows(faces.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    Verdict verdict = faces[row].verdict;
    float needed = -1;
    for (size_t rank = 0; rank < k && found[row * k + rank].id != Index::kNoId; ++rank) {
      const Match& match = found[row * k + rank];
      const bool follows_match = rank > 0 && rows[row].back().matched;
      if (rank > 0) verdict = follows_match ? verdict_on(row, rank) : Verdict();
      if (rank == 0 || follows_match) needed = std::max(needed, namer.cosine_needed(match.score, verdict));
      rows[row].push_back({std::string(kept.roster->name(match.id)), match.score, match.score >= needed, needed,
                           verdict.maybe() != Index::kNoId});
    }
  }
  return rows;
}

}  // namespace

/// Making a namer takes far longer than a search, so it is kept while the gallery and the options stay the same.
class Gallery::Namers {
 public:
  std::shared_ptr<const KeptNamer> of(const Gallery& gallery, const NamingOptions& options) {
    std::shared_ptr<const Roster> roster = gallery.people_->roster();
    const std::lock_guard lock(mutex_);
    if (!kept_ || kept_->roster != roster || kept_->templates != roster->size() || kept_->options != options)
      kept_ = std::make_shared<KeptNamer>(namer_for(gallery.models(), std::move(roster), options));
    return kept_;
  }

 private:
  BriefMutex mutex_;
  std::shared_ptr<const KeptNamer> kept_;
};

Gallery::Gallery(Models models, std::shared_ptr<WatchedGallery> people)
    : GalleryFile(std::move(people)), models_(std::move(models)), namers_(std::make_shared<Namers>()) {}

Gallery::Gallery(const std::filesystem::path& file, const Models& models)
    : Gallery(models, open_for(models, fixed_path(file))) {}

Gallery Gallery::in_memory(const Models& models) { return {models, open_for(models, {})}; }

size_t Gallery::enroll(std::string_view name, const ImageView& picture, const EnrollOptions& options) {
  const std::string stored_name = canonical_name(name);
  require_usable(picture);
  Stills& stills = Internals::stills(models_);
  const Enrolment result =
      Enroller(stills, *people_, options).enroll(stored_name, sample_faces(stills, picture), source_of(picture));
  if (options.report) options.report(result);
  return result.added;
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

std::vector<std::vector<NamedMatch>> Gallery::search(std::span<const float> vectors, size_t k,
                                                     const NamingOptions& options) const {
  if (vectors.size() % models_.dim() != 0) {
    throw Error(Errc::dimension_mismatch,
                fmt::format("got {} values, but each vector needs {}", vectors.size(), models_.dim()));
  }
  people_->refresh();
  return search_with(*namers_->of(*this, options), vectors, k, {});
}

std::vector<SearchedFace> Gallery::search(const ImageView& picture, std::span<const DetectedFace> faces, size_t k,
                                          const NamingOptions& options) const {
  require_usable(picture);
  Stills& stills = Internals::stills(models_);
  std::vector<SearchedFace> found;
  std::vector<float> vectors, clarities;
  for (const DetectedFace& face : faces) {
    const auto [vector, clarity] = embed_with_clarity(stills, picture, face);
    clarities.push_back(clarity);
    vectors.insert(vectors.end(), vector.begin(), vector.end());
    found.push_back({vector});
  }
  people_->refresh();
  for (size_t i = 0;
       std::vector<NamedMatch> & nearest : search_with(*namers_->of(*this, options), vectors, k, clarities))
    found[i++].nearest = std::move(nearest);
  return found;
}

Verification Gallery::verify(std::string_view name, const ImageView& picture, const NamingOptions& options) const {
  const std::vector<PersonTemplate> own = templates(name);
  if (own.empty())
    throw Error(Errc::no_usable_face, file(), fmt::format("\"{}\" has no template to compare with", name));
  constexpr int64_t kOnlyOne = 1;
  auto alone = std::make_shared<Roster>(models_.dim());
  alone->add_person(kOnlyOne, name);
  for (const PersonTemplate& face : own) alone->add({&kOnlyOne, 1}, face.vector);

  const std::vector<DetectedFace> faces = models_.detect(picture);
  if (faces.empty()) throw Error(Errc::no_usable_face, "no face was found");
  const auto [vector, clarity] = embed_with_clarity(Internals::stills(models_), picture, faces.front());
  const NamedMatch match = search_with(namer_for(models_, alone, options), vector, 1, {&clarity, 1}).at(0).at(0);
  return {match.score, match.matched};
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

float Gallery::threshold(float false_alarm) const { return namers_->of(*this, {false_alarm})->namer.usual_cosine(); }

std::string Gallery::threshold_basis() const {
  return namers_->of(*this, {})->namer.enrolled().likeness().thresholds().calibration().origin;
}

Doubts Gallery::find_doubts(const ProgressSink& progress) const {
  Doubts doubts;
  people_->read([&](const GalleryDatabase& file) {
    doubts = l1face::find_doubts(file, Internals::networks(models_).pack(), progress);
  });
  return doubts;
}

void Gallery::refresh() { people_->refresh(); }
int64_t Gallery::revision() const { return people_->serial(); }

}  // namespace l1face
