#include <fmt/format.h>
#include <l1face/gallery.h>

#include <cmath>
#include <numeric>

#include "engine/api/internals.h"
#include "engine/core/files.h"
#include "engine/gallery/person_name.h"
#include "engine/jobs/people/admission.h"
#include "engine/jobs/stored_faces.h"
#include "models/sha256.h"
#include "models/user_settings.h"

namespace l1face {
namespace {

size_t enroll_subject(WatchedGallery& people, const Pack& pack, const std::string& name,
                      std::span<const Candidate> candidates, const std::string& source, const WarningSink& warn) {
  std::vector<Embedding> known;
  people.read([&](const GalleryFile& file) { known = vectors_of(file.templates(name)); });
  const std::vector<Template> faces = admit_subject(candidates, known, pack.pair_threshold, source);
  const std::shared_ptr<const Roster> roster = people.roster();
  const std::optional<std::string> doubt = find_lookalike(*roster, Thresholds(pack, *roster), name, faces);
  const size_t added = people.add(name, faces);
  if (added > 0 && doubt && warn) warn(*doubt);
  return added;
}

/// A vector that has unit length keeps every bit, so that one gallery's can be handed to another.
Template template_from(std::span<const float> vector) {
  Template face{{vector.begin(), vector.end()}};
  const auto square = [](double value) { return value * value; };
  const double length = std::sqrt(std::transform_reduce(vector.begin(), vector.end(), 0.0, std::plus(), square));
  if (std::abs(length - 1) > 1e-5) {
    for (float& value : face.vector) value = static_cast<float>(value / length);
  }
  face.source = source_of(face.vector);
  return face;
}

std::shared_ptr<WatchedGallery> watch(const std::filesystem::path& file, const Models& models) {
  return std::make_shared<WatchedGallery>(file, embedder_of(Internals::networks(models)));
}

/// The working folder may change before the file is made.
std::filesystem::path fixed_path(const std::filesystem::path& file) {
  if (file.empty()) throw Error(Errc::invalid_argument, "a gallery's file needs a name");
  return std::filesystem::absolute(file);
}

}  // namespace

Gallery::Gallery(Models models, std::shared_ptr<WatchedGallery> people)
    : models_(std::move(models)), people_(std::move(people)) {}

Gallery::Gallery(const std::filesystem::path& file, const Models& models)
    : Gallery(models, watch(fixed_path(file), models)) {}

Gallery Gallery::in_memory(const Models& models) { return {models, watch({}, models)}; }

std::filesystem::path Gallery::default_file() { return default_gallery_file(); }

size_t Gallery::enroll(std::string_view name, const ImageView& picture, const EnrollOptions& options) {
  const std::string stored_name = canonical_name(name);
  require_usable(picture);
  const FaceModels& networks = Internals::networks(models_);
  const std::vector<Candidate> candidates = FaceSampler(networks, options.keep_crops).sample(picture);
  return enroll_subject(*people_, networks.pack(), stored_name, candidates, source_of(picture), options.warn);
}

size_t Gallery::enroll(std::string_view name, const std::filesystem::path& file, const EnrollOptions& options) {
  const std::string stored_name = canonical_name(name);
  const FaceModels& networks = Internals::networks(models_);
  const std::vector<Candidate> candidates = FaceSampler(networks, options.keep_crops).sample(file, options.progress);
  try {
    return enroll_subject(*people_, networks.pack(), stored_name, candidates, sha256_of_file(file), options.warn);
  } catch (const Error& error) {
    if (error.code() != Errc::no_usable_face) throw;
    throw file_error(error.code(), file, error.what());
  }
}

size_t Gallery::add(std::span<const std::string> names, std::span<const float> vectors) {
  const size_t dim = models_.dim();
  if (vectors.size() != names.size() * dim) {
    throw Error(Errc::dimension_mismatch,
                fmt::format("got {} values for {} names, but each name needs {}", vectors.size(), names.size(), dim));
  }
  if (names.empty()) return 0;
  return people_->add([&](const GalleryFile::Visitor& add) {
    for (size_t i = 0; i < names.size(); ++i) add(names[i], template_from(vectors.subspan(i * dim, dim)));
  });
}

void Gallery::rename(std::string_view name, std::string_view new_name) {
  people_->edit(name, [&](GalleryFile& file) { file.rename(name, new_name); });
}

void Gallery::merge(std::string_view name, std::string_view into) {
  people_->edit(name, [&](GalleryFile& file) { file.merge(name, into); });
}

void Gallery::forget(std::string_view name) {
  people_->edit(name, [&](GalleryFile& file) { file.forget(name); });
}

std::vector<Person> Gallery::people() const {
  std::vector<Person> people;
  people_->read([&](const GalleryFile& file) { people = file.people(); });
  return people;
}

NamedVectors Gallery::vectors() const {
  NamedVectors all;
  people_->read([&](const GalleryFile& file) {
    file.for_each_template([&](const std::string& name, const Template& face) {
      all.names.push_back(name);
      all.vectors.insert(all.vectors.end(), face.vector.begin(), face.vector.end());
    });
  });
  return all;
}

float Gallery::threshold(float false_alarm) const {
  const std::shared_ptr<const Roster> roster = people_->roster();
  return Thresholds(Internals::networks(models_).pack(), *roster).for_templates(roster->size(), false_alarm);
}

void Gallery::refresh() { people_->refresh(); }

}  // namespace l1face
