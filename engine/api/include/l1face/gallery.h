// The people to recognise, in the same file that the l1face program uses.
//
//   l1face::Gallery gallery("people.db", models);
//   gallery.enroll("Ada", "ada.jpg");
//
// Threads: every method may be called from any thread at any time. Copies share one gallery, and its recognizers see
// a change from their next frame on. Each change is whole and on the disk when its call returns.
#pragma once

#include <l1face/image.h>
#include <l1face/models.h>
#include <l1face/person.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace l1face {

struct EnrollOptions {
  bool keep_crops = true;  ///< Keep a small picture of each face, so that another model can embed it again.
  WarningSink warn{};      ///< Hears of a face that matches someone else too.
  /// Gets the share of a video that has been read. Throwing stops the work, and nothing is enrolled.
  std::function<void(double)> progress{};
};

/// Row i of `vectors` is a template of `names[i]`.
struct NamedVectors {
  std::vector<std::string> names;
  std::vector<float> vectors;
};

class Gallery {
 public:
  /// A file that does not exist is created with the first enrolment. Throws if it is damaged or another embedder's.
  Gallery(const std::filesystem::path& file, const Models& models);
  /// One that never touches the disk.
  static Gallery in_memory(const Models& models);
  /// The program's: l1face/gallery.db in $XDG_DATA_HOME or ~/.local/share.
  static std::filesystem::path default_file();

  const Models& models() const { return models_; }

  /// Enrols the picture's subject, and returns the number of new templates: 0 if the person has this picture already.
  /// Throws Errc::no_usable_face, with the reason, if there is no face, a poor one, or several and no plain subject.
  size_t enroll(std::string_view name, const ImageView& picture, const EnrollOptions& options = {});
  /// The same for a photo's file, or a video's, which gives up to five templates.
  size_t enroll(std::string_view name, const std::filesystem::path& file, const EnrollOptions& options = {});
  /// Adds a row of `vectors`, which this embedder made, for each name: all or none. Returns how many were new.
  size_t add(std::span<const std::string> names, std::span<const float> vectors);

  /// These throw Errc::unknown_person for a name that is not enrolled.
  void rename(std::string_view name, std::string_view new_name);
  void merge(std::string_view name, std::string_view into);
  /// Leaves none of the person's bytes in the file.
  void forget(std::string_view name);

  /// Everyone, by name.
  std::vector<Person> people() const;
  NamedVectors vectors() const;
  /// The cosine at which the share `false_alarm` of strangers gets a name from this gallery.
  float threshold(float false_alarm = 0.01F) const;

  /// Shows running recognizers what other programs have changed in the file. If nothing, it takes microseconds.
  void refresh();

 private:
  friend struct Internals;
  Gallery(Models models, std::shared_ptr<class WatchedGallery> people);

  Models models_;
  std::shared_ptr<WatchedGallery> people_;
};

}  // namespace l1face
