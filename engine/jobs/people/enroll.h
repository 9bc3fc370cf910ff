// Enrols people from photos and videos. One thread uses an Enroller.
//
//   Enroller enroller(models, gallery_file, {});
//   enroller.enroll(people_in(folder), report);
#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "engine/gallery/gallery_file.h"
#include "engine/jobs/people/face_samples.h"
#include "engine/pipeline/thresholds.h"

namespace l1face {

struct PersonFiles {
  std::string name;
  std::vector<std::filesystem::path> files;
};

/// The photos in `folder`, by person. A sub-folder is a person, and so is the stem of a photo outside them.
/// Throws if it is no folder or holds no photo.
std::vector<PersonFiles> people_in(const std::filesystem::path& folder);

struct EnrollerOptions {
  bool keep_crops = true;
  int threads = 1;  ///< How many files are read at once. The result does not depend on it.
};

struct Enrolment {
  size_t added = 0;                   ///< New templates, which are on the disk.
  size_t repeated = 0;                ///< Files that the person had been enrolled from before.
  std::vector<std::string> failures;  ///< "PATH: cause" for each file that gave nothing.
  std::vector<std::string> warnings;  ///< "PATH: cause" for each enrolled file that matches someone else.
};

class Enroller {
 public:
  /// Gets the share of all files that has been read, from 0 to 1. Throwing stops the work.
  using Progress = std::function<void(double)>;
  using Report = std::function<void(const PersonFiles&, const Enrolment&)>;

  /// Refuses a gallery that is damaged or another embedder's. A missing one is created with its first template.
  /// `models` must outlive the enroller.
  Enroller(const FaceModels& models, std::filesystem::path gallery_file, const EnrollerOptions& options);

  /// Adds each person's new faces in one transaction, and then reports them, in order. A bad file does not stop the
  /// others. Both functions are called on the calling thread.
  void enroll(std::span<const PersonFiles> people, const Report& report, const Progress& progress = {});

 private:
  struct File;
  File identify(const std::string& name, const std::filesystem::path& path) const;
  void sample(std::span<File> files, const std::function<void(double)>& files_read);
  Enrolment add(const std::string& name, std::span<File> files);

  const FaceModels& models_;
  EnrollerOptions options_;
  EmbedderId embedder_;
  std::filesystem::path gallery_file_;
  std::optional<GalleryFile> gallery_;
  std::list<FaceSampler> samplers_;  ///< One a thread.
  Roster roster_;
  Thresholds thresholds_;
};

}  // namespace l1face
