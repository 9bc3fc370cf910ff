// Enrols people from photos and videos. One thread uses an Enroller.
//
//   Enroller enroller(models, gallery_file, {});
//   for (const PersonFiles& person : people_in(folder)) report(enroller.enroll(person));
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/gallery/gallery.h"
#include "engine/jobs/face_samples.h"

namespace l1face {

struct PersonFiles {
  std::string name;
  std::vector<std::filesystem::path> files;
};

/// The photos in `folder`, by person. A sub-folder is a person, and so is the stem of a photo outside them.
/// Throws if it is no folder or holds no photo.
std::vector<PersonFiles> people_in(const std::filesystem::path& folder);

struct EnrollOptions {
  bool keep_crops = true;
};

struct Enrolment {
  size_t added = 0;                   ///< New templates, which are on the disk.
  size_t repeated = 0;                ///< Files that the person had been enrolled from before.
  std::vector<std::string> failures;  ///< "PATH: cause" for each file that gave nothing.
};

class Enroller {
 public:
  /// Gets how many of a person's files have been read, with a fraction inside a video. Throwing stops the work.
  using Progress = std::function<void(double)>;

  /// Refuses a gallery that is damaged or another embedder's. A missing one is created with its first template.
  /// `models` must outlive the enroller.
  Enroller(const FaceModels& models, std::filesystem::path gallery_file, const EnrollOptions& options);

  /// Adds all of a person's new faces in one transaction. A bad file does not stop the others.
  Enrolment enroll(const PersonFiles& person, const Progress& progress = {});

 private:
  struct SampledFile;
  std::vector<SampledFile> sample_new_files(const PersonFiles& person, const Progress& progress, Enrolment& result);

  FaceSampler sampler_;
  float pair_threshold_;
  EmbedderId embedder_;
  std::filesystem::path gallery_file_;
  std::optional<Gallery> gallery_;
};

}  // namespace l1face
