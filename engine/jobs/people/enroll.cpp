#include "engine/jobs/people/enroll.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <set>
#include <utility>

#include "engine/core/files.h"
#include "engine/gallery/person_name.h"
#include "engine/io/media_kind.h"
#include "engine/jobs/people/admission.h"
#include "engine/jobs/stored_faces.h"
#include "models/sha256.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

constexpr size_t kFilesPerThread = 16;  // In a batch: enough to keep the threads busy, and little to lose by Ctrl-C.
constexpr std::chrono::milliseconds kProgressInterval{50};

}  // namespace

struct Enroller::File {
  fs::path path;
  std::string sha256;
  bool is_enrolled = false;
  std::string failure;
  std::vector<Candidate> candidates;

  void sample(FaceSampler& sampler, const FaceSampler::Progress& progress) {
    if (is_enrolled || !failure.empty()) return;
    try {
      candidates = sampler.sample(path, progress);
    } catch (const Error& error) {
      failure = error.what();
    }
  }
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

Enroller::Enroller(const FaceModels& models, fs::path gallery_file, const EnrollerOptions& options)
    : models_(models),
      options_(options),
      embedder_(embedder_of(models)),
      gallery_file_(std::move(gallery_file)),
      roster_(load_roster(gallery_file_, embedder_)),
      thresholds_(models.pack(), roster_) {
  options_.threads = std::max(options_.threads, 1);
  if (GalleryFile::open(gallery_file_)) gallery_ = GalleryFile::open_or_create(gallery_file_, embedder_);
}

void Enroller::enroll(std::span<const PersonFiles> people, const Report& report, const Progress& progress) {
  double total = 0;
  for (const PersonFiles& person : people) total += static_cast<double>(person.files.size());
  double done = 0;
  const auto files_read = [&](double count) {
    if (progress && total > 0) progress((done + count) / total);
  };

  for (auto next = people.begin(); next != people.end();) {
    const auto first = next;
    std::vector<File> batch;
    for (; next != people.end() && batch.size() < kFilesPerThread * options_.threads; ++next) {
      for (const fs::path& path : next->files) {
        files_read(0);
        batch.push_back(identify(next->name, path));
      }
    }
    sample(batch, files_read);
    std::span<File> files = batch;
    for (const PersonFiles& person : std::span(first, next)) {
      report(person, add(person.name, files.first(person.files.size())));
      files = files.subspan(person.files.size());
    }
    done += static_cast<double>(batch.size());
  }
}

Enroller::File Enroller::identify(const std::string& name, const fs::path& path) const {
  File file{.path = path};
  try {
    canonical_name(name);
  } catch (const Error& error) {
    file.failure = file_error(error.code(), path, error.what()).what();
    return file;
  }
  try {
    file.sha256 = sha256_of_file(path);
    file.is_enrolled = gallery_ && gallery_->has_source(name, file.sha256);
  } catch (const Error& error) {
    file.failure = error.what();
  }
  return file;
}

void Enroller::sample(std::span<File> files, const std::function<void(double)>& files_read) {
  const size_t threads = std::min<size_t>(options_.threads, files.size());
  while (samplers_.size() < threads) samplers_.emplace_back(models_, options_.keep_crops);

  std::atomic<size_t> next = 0;
  std::atomic<double> read = 0;
  std::atomic<bool> stopped = false;
  const auto work = [&](FaceSampler& sampler) {
    for (size_t i = next++; i < files.size() && !stopped; i = next++) {
      double counted = 0;
      files[i].sample(sampler, [&](double share) {
        if (stopped) throw Error(Errc::cancelled, "stopped");
        read += share - std::exchange(counted, share);
      });
      read += 1 - counted;
    }
  };
  std::vector<std::future<void>> workers;
  try {
    for (FaceSampler& sampler : samplers_) workers.push_back(std::async(std::launch::async, work, std::ref(sampler)));
    for (std::future<void>& worker : workers) {
      while (worker.wait_for(kProgressInterval) == std::future_status::timeout) files_read(read);
      worker.get();
    }
  } catch (...) {
    stopped = true;  // The futures wait for their threads as they go.
    throw;
  }
}

Enrolment Enroller::add(const std::string& name, std::span<File> files) {
  Enrolment result;
  std::vector<const File*> fresh;
  std::set<std::string> seen;
  for (const File& file : files) {
    if (!file.failure.empty()) {
      result.failures.push_back(file.failure);
    } else if (!seen.insert(file.sha256).second || (gallery_ && gallery_->has_source(name, file.sha256))) {
      ++result.repeated;
    } else if (!file.is_enrolled) {
      fresh.push_back(&file);
    }
  }
  if (fresh.empty()) return result;

  const std::string stored_name = canonical_name(name);
  std::vector<Embedding> known;
  if (gallery_) known = vectors_of(gallery_->templates(name));
  // Files that show one person come first, since they tell who is meant in the others.
  std::ranges::sort(fresh, {}, [](const File* file) { return std::pair(file->candidates.size(), file->path); });
  std::vector<Template> templates;
  for (const File* file : fresh) {
    try {
      const std::vector<Template> faces =
          admit_subject(file->candidates, known, models_.pack().pair_threshold, file->sha256);
      if (const auto doubt = find_lookalike(roster_, thresholds_, stored_name, faces))
        result.warnings.push_back(file->path.string() + ": " + *doubt);
      for (const Template& face : faces) known.push_back(face.vector);
      templates.insert(templates.end(), faces.begin(), faces.end());
    } catch (const Error& error) {
      result.failures.push_back(file->path.string() + ": " + error.what());
    }
  }
  if (templates.empty()) return result;

  if (!gallery_) gallery_ = GalleryFile::open_or_create(gallery_file_, embedder_);
  result.added = gallery_->add(name, templates);
  const bool is_sampled = roster_.people() < Roster::kMaxSample;
  gallery_->extend(roster_);
  if (is_sampled) thresholds_ = Thresholds(models_.pack(), roster_);
  return result;
}

}  // namespace l1face
