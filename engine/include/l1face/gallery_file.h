// The upkeep of a gallery, which needs no models and takes any pack's. A Gallery can do all of this too.
//
//   l1face::GalleryFile gallery("people.db");
//   for (const l1face::PersonTemplate& face : gallery.templates("Ada")) show(face.id, face.jpeg);
//
// Threads: every method may be called from any thread at any time. Copies share one gallery. Each change is whole and
// on the disk when its call returns.
#pragma once

#include <l1face/models.h>
#include <l1face/person.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace l1face {

class GalleryFile {
 public:
  /// A file that does not exist holds nobody, and is created with the first import. Throws if it is damaged.
  explicit GalleryFile(const std::filesystem::path& file);
  /// The program's: l1face/gallery.db in $XDG_DATA_HOME or ~/.local/share.
  static std::filesystem::path default_file();

  /// Empty for a gallery in memory.
  const std::filesystem::path& file() const;
  bool exists() const;
  /// The pack that made its templates, and Models::embedder_hash() of that. Both are empty until it exists.
  std::string pack() const;
  std::string embedder_hash() const;

  /// Everyone, by name.
  std::vector<Person> people() const;
  /// Those who have templates without a crop, each with the number of those.
  std::vector<Person> people_lacking_crops() const;

  /// A template's face, as in PersonTemplate. Empty if there is no such template, or it has no crop.
  std::string template_picture(int64_t id) const;
  /// Empty if there is no such template.
  std::string template_owner(int64_t id) const;
  /// These two are of one person, or of everyone if `name` is empty. The oldest come first.
  size_t template_count(std::string_view name = {}) const;
  std::vector<TemplateOwner> template_owners(std::string_view name = {}, size_t offset = 0,
                                             size_t limit = SIZE_MAX) const;
  /// A name finds its person in any case, here and everywhere. Of two spellings that both are enrolled, its own counts.
  std::optional<Person> find(std::string_view name) const;

  /// These throw Errc::unknown_person for a name that is not enrolled.
  /// The oldest first.
  std::vector<PersonTemplate> templates(std::string_view name) const;
  void rename(std::string_view name, std::string_view new_name);
  void merge(std::string_view name, std::string_view into);
  /// Erases the person from the gallery, and their faces from its stores: every index and history that it has been used
  /// with. That leaves none of their bytes in those files.
  Forgetting forget(std::string_view name, const ForgetOptions& options = {});
  /// What that would erase.
  Forgetting count_to_forget(std::string_view name, const ForgetOptions& options = {}) const;

  /// Erases people from the gallery alone, so that their faces in its stores become strangers'.
  void remove_people(std::span<const int64_t> ids);
  /// Erases one face, and returns whose it was. They stay, even if it was their last.
  std::string remove_template(int64_t id);
  /// The same for many, at the cost of one. Ids that are not there are passed over.
  void remove_templates(std::span<const int64_t> ids);

  /// Reads the whole file, and throws if it is damaged. Returns the owner of each crop that cannot be decoded.
  std::vector<std::string> check(const ProgressSink& progress = {}) const;
  /// Writes the file afresh, without free space or traces of deleted rows.
  void compact();

  /// Both write new files that only their owner can read, and return the number of templates.
  size_t export_to(const std::filesystem::path& file, const ProgressSink& progress = {}) const;
  size_t export_vectors(const std::filesystem::path& npy_file, const std::filesystem::path& names_file,
                        const ProgressSink& progress = {}) const;
  /// Copies the gallery, its stores and its calibration into a new folder, which appears whole or not at all. Other
  /// programs may go on using them. Returns the stores, each that was in reach under its copy's path.
  std::vector<StoreReport> back_up(const std::filesystem::path& folder, const ProgressSink& progress = {}) const;
  /// Adds everyone in an export or another gallery of the same embedder: all or none. People of one name become one.
  Additions import_from(const std::filesystem::path& file, const ProgressSink& progress = {});

 protected:
  explicit GalleryFile(std::shared_ptr<class WatchedGallery> people);
  /// The working folder may change before the file is made.
  static std::filesystem::path fixed_path(const std::filesystem::path& file);

  friend struct Internals;
  std::shared_ptr<WatchedGallery> people_;
  std::shared_ptr<class OpenHistories> histories_;
};

/// Moves the gallery in `file` and its stores to `models`, by embedding their crops again, and returns the number of
/// templates. Each file changes in one step, and what a call that was stopped has left, the next one does. Any Gallery
/// that has it open with the old models can no longer use it.
size_t migrate(const std::filesystem::path& file, const Models& models, const MigrateOptions& options = {});

}  // namespace l1face
