#include "engine/jobs/enroll.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/core/files.h"
#include "engine/gallery/person_name.h"
#include "engine/io/media_kind.h"
#include "models/sha256.h"

namespace l1face {
namespace fs = std::filesystem;

struct Enroller::SampledFile {
  fs::path path;
  std::string sha256;
  std::vector<Candidate> candidates;
};

std::vector<PersonFiles> people_in(const fs::path& folder) {
  std::error_code ignored;
  if (!fs::exists(folder, ignored)) throw file_error(Errc::not_found, folder, "no such folder");
  if (!fs::is_directory(folder, ignored)) throw file_error(Errc::bad_format, folder, "not a folder");

  std::map<std::string, std::vector<fs::path>> photos_by_name;
  for (const fs::path& photo : find_photos(folder)) {
    const fs::path inside = photo.lexically_relative(folder);
    photos_by_name[inside.has_parent_path() ? *inside.begin() : inside.stem()].push_back(photo);
  }
  if (photos_by_name.empty()) throw file_error(Errc::not_found, folder, "the folder holds no photos");

  std::vector<PersonFiles> people;
  people.reserve(photos_by_name.size());
  for (auto& [name, photos] : photos_by_name) people.push_back({name, std::move(photos)});
  return people;
}

Enroller::Enroller(const FaceModels& models, fs::path gallery_file, const EnrollOptions& options)
    : sampler_(models, options.keep_crops),
      pair_threshold_(models.pack().pair_threshold),
      embedder_{models.pack().name, models.pack().embedder.file.sha256, models.dim()},
      gallery_file_(std::move(gallery_file)) {
  if (Gallery::open(gallery_file_)) gallery_ = Gallery::open_or_create(gallery_file_, embedder_);
}

std::vector<Enroller::SampledFile> Enroller::sample_new_files(const PersonFiles& person, const Progress& progress,
                                                              Enrolment& result) {
  std::vector<SampledFile> sampled;
  std::set<std::string> seen;
  for (size_t i = 0; i < person.files.size(); ++i) {
    const fs::path& file = person.files[i];
    const auto report = [&](double share) {
      if (progress) progress(static_cast<double>(i) + share);
    };
    report(0);
    try {
      const std::string sha256 = sha256_of_file(file);
      if (seen.contains(sha256) || (gallery_ && gallery_->has_source(person.name, sha256))) {
        ++result.repeated;
        continue;
      }
      std::vector<Candidate> candidates = sampler_.sample(file, report);
      if (candidates.empty()) throw file_error(Errc::not_found, file, "no face found");
      seen.insert(sha256);
      sampled.push_back({file, sha256, std::move(candidates)});
    } catch (const Error& error) {
      if (error.code() == Errc::cancelled) throw;
      result.failures.emplace_back(error.what());
    }
  }
  return sampled;
}

Enrolment Enroller::enroll(const PersonFiles& person, const Progress& progress) {
  try {
    canonical_name(person.name);
  } catch (const Error& error) {
    if (person.files.empty()) throw;
    return {.failures = {file_error(error.code(), person.files.front(), error.what()).what()}};
  }
  Enrolment result;
  std::vector<SampledFile> files = sample_new_files(person, progress, result);
  if (files.empty()) return result;

  std::vector<Embedding> known;
  if (gallery_) {
    for (Template& face : gallery_->templates(person.name)) known.push_back(std::move(face.vector));
  }
  // Files that show one person come first, since they tell who is meant in the others.
  std::ranges::sort(files, {}, [](const SampledFile& file) { return std::pair(file.candidates.size(), file.path); });
  std::vector<Template> templates;
  for (const SampledFile& file : files) {
    const Candidate* subject = choose_subject(file.candidates, known, pair_threshold_);
    if (subject == nullptr) {
      result.failures.push_back(file.path.string() +
                                ": shows several people, and none is plainly the subject; crop it, or add a photo of "
                                "the person alone");
      continue;
    }
    for (size_t i = 0; i < subject->samples.size(); ++i) {
      const FaceSample& sample = subject->samples[i];
      templates.push_back({sample.vector, i == 0 ? file.sha256 : file.sha256 + "#" + std::to_string(i), sample.crop});
      known.push_back(sample.vector);
    }
  }
  if (templates.empty()) return result;

  if (!gallery_) gallery_ = Gallery::open_or_create(gallery_file_, embedder_);
  result.added = gallery_->add(person.name, templates);
  return result;
}

}  // namespace l1face
