// The people to recognise, in the same file that the l1face program uses. GalleryFile has the rest of its methods.
//
//   l1face::Gallery gallery("people.db", models);
//   gallery.enroll("Ada", "ada.jpg");
//
// Threads: every method may be called from any thread at any time. Copies share one gallery. Each change is whole and
// on the disk when its call returns, and every program's recognizers then see it. A child of fork() may go on using it.
#pragma once

#include <l1face/enrolment.h>
#include <l1face/gallery_file.h>
#include <l1face/image.h>
#include <l1face/naming.h>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace l1face {

/// Row i of `vectors` is a template of `names[i]`. The oldest come first.
struct NamedVectors {
  std::vector<std::string> names;
  std::vector<float> vectors;
};

struct NamedMatch {
  std::string name;
  float score = 0;       ///< The cosine to their nearest template.
  bool matched = false;  ///< Whether that is enough for a name.
  float threshold = 0;   ///< What is enough, for this face.
  bool maybe = false;    ///< Whether it falls short, but is worth offering to a user.
};

struct SearchedFace {
  std::vector<float> embedding;
  std::vector<NamedMatch> nearest;  ///< The best first.
};

class Gallery : public GalleryFile {
 public:
  /// A file that does not exist is created with the first enrolment. Throws if it is damaged or another embedder's.
  Gallery(const std::filesystem::path& file, const Models& models);
  /// One that never touches the disk.
  static Gallery in_memory(const Models& models);

  const Models& models() const { return models_; }

  /// Enrols the picture's subject, and returns the number of new templates: 0 if the person has this picture already.
  /// `options.report` gets their ids and doubts.
  /// Throws Errc::no_usable_face, with the reason, if there is no face, a poor one, or several and no plain subject.
  size_t enroll(std::string_view name, const ImageView& picture, const EnrollOptions& options = {});
  /// The same for a photo's file, or a video's, which gives up to five templates.
  size_t enroll(std::string_view name, const std::filesystem::path& file, const EnrollOptions& options = {});
  /// The same for many, such as people_in() a folder. A bad file is a failure of its person's, and stops nothing.
  std::vector<Enrolment> enroll(std::span<const PersonFiles> people, const EnrollOptions& options = {});
  /// Adds a row of `vectors`, which this embedder made, for each name: all or none. Returns how many were new.
  size_t add(std::span<const std::string> names, std::span<const float> vectors);
  /// The same from a .npy file, and a text file with a name on each line. `warn` hears of rows of zeros.
  Additions import_vectors(const std::filesystem::path& npy_file, const std::filesystem::path& names_file,
                           const WarningSink& warn = {}, const ProgressSink& progress = {});
  /// Adds someone who has no template yet. Does nothing if they are there.
  void add_person(std::string_view name);

  /// For each row of `vectors`, the `k` nearest people, best first. Fewer if there are not so many.
  std::vector<std::vector<NamedMatch>> search(std::span<const float> vectors, size_t k = 1,
                                              const NamingOptions& options = {}) const;
  /// The same for a picture's faces. They are named as by a Recognizer, so one that is blurred or covered needs more.
  std::vector<SearchedFace> search(const ImageView& picture, std::span<const DetectedFace> faces, size_t k = 1,
                                   const NamingOptions& options = {}) const;
  /// Whether the picture's largest face is this person's: whether it would get their name if nobody else were enrolled.
  /// The score is the cosine to their nearest template. Throws Errc::unknown_person, or Errc::no_usable_face if the
  /// picture or the person has no face.
  Verification verify(std::string_view name, const ImageView& picture, const NamingOptions& options = {}) const;
  Verification verify(std::string_view name, const std::filesystem::path& photo,
                      const NamingOptions& options = {}) const;
  NamedVectors vectors() const;
  /// Whether it has no template.
  bool empty() const;
  /// The cosine that an ordinary, clear face needs for a name from this gallery. One that is like many others, as a
  /// baby's is, needs more.
  float threshold(float false_alarm = kDefaultFalseAlarm) const;
  /// The calibration or the estimate that it rests on, in words.
  std::string threshold_basis() const;
  /// People who match each other, and templates that are the odd ones out among their person's.
  Doubts find_doubts(const ProgressSink& progress = {}) const;
  /// As Models::try_int8(), which then falls back on the gallery's crops.
  std::optional<Precision> try_int8(std::span<const std::filesystem::path> photos = {}) const;

  /// Takes in what other programs have changed in the file, as recognizers and searches do by themselves.
  void refresh();
  /// Goes up whenever this object takes in a change.
  int64_t revision() const;

 private:
  class Namers;
  Gallery(Models models, std::shared_ptr<WatchedGallery> people);

  Models models_;
  std::shared_ptr<Namers> namers_;
};

}  // namespace l1face
