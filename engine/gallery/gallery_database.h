// People and their face templates, in one SQLite file that only its owner can read.
//
//   GalleryDatabase gallery = GalleryDatabase::open_or_create(file, embedder);
//   gallery.add("Ada", templates);
//   Roster roster = gallery.roster();
//
// Every change is one transaction, and is on the disk when the call returns. Any number of processes may use the
// file at once; they wait for each other. One thread at a time uses a GalleryDatabase. No change replaces the file, so
// whoever holds it open sees the change too, and keeps no old copy alive.
#pragma once

#include <l1face/geometry.h>
#include <l1face/person.h>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/gallery/roster.h"
#include "engine/gallery/store_links.h"
#include "engine/storage/sqlite.h"

namespace l1face {
/// The model whose vectors a gallery holds.
struct EmbedderId {
  std::string name;  ///< The pack's name, for messages only.
  std::string sha256;
  size_t dim = 0;
};

/// A face's picture, kept so that a later model can embed it again.
struct StoredCrop {
  std::string jpeg;
  Landmarks landmarks{};  ///< In the crop's pixels.
};

struct Template {
  std::vector<float> vector;
  std::string source;  ///< Identifies what it was made from, such as a photo's hash. A person has each source once.
  std::optional<StoredCrop> crop;
  int64_t id = 0;  ///< Once it has been read from a gallery.
};

/// A person, for a list with pictures.
struct PersonCard {
  int64_t id = 0;
  std::string name;
  int64_t portrait = 0;  ///< Their oldest template that has a crop, or 0.
  bool is_hidden = false;
};

/// All that a gallery holds of one person, from which a change can be taken back.
struct Dossier {
  std::string name;
  bool is_hidden = false;
  std::map<int64_t, bool> lasting_ids;    ///< With whether each is their own.
  std::map<int64_t, Template> templates;  ///< By id.
};
/// By the people's ids.
using Dossiers = std::map<int64_t, Dossier>;

/// What a migration does about templates that have no crop.
enum class Cropless { refuse, drop };

class GalleryDatabase {
 public:
  using Visitor = std::function<void(const std::string& name, const Template&)>;
  /// Calls the visitor once for each of its templates.
  using Feed = std::function<void(const Visitor&)>;
  /// Returns a vector for each crop.
  using EmbedCrops = std::function<std::vector<std::vector<float>>(std::span<const StoredCrop>)>;

  /// Both must outlive it.
  static Feed feed_of(const std::string& name, std::span<const Template> templates);

  /// Opens a gallery whatever its embedder. If there is no such file, returns nothing and creates nothing.
  static std::optional<GalleryDatabase> open(const std::filesystem::path& file,
                                             sqlite::Access access = sqlite::Access::write);
  /// Creates the file and its folders if need be. Refuses a gallery of another embedder.
  static GalleryDatabase open_or_create(const std::filesystem::path& file, const EmbedderId& embedder);
  /// Makes a gallery of `feed`'s templates, which appears whole or not at all. Returns nothing if the file exists.
  static std::optional<Additions> create_if_absent(const std::filesystem::path& file, const EmbedderId& embedder,
                                                   const Feed& feed, const GalleryDatabase* origin = nullptr);
  static GalleryDatabase in_memory(const EmbedderId& embedder);

  const std::filesystem::path& file() const { return database_->file(); }
  /// As of opening. Once someone else has migrated the file, reading or adding vectors throws Errc::wrong_model.
  const EmbedderId& embedder() const { return embedder_; }
  /// Throws Errc::wrong_model if it has templates that another embedder made.
  void use_with(const EmbedderId& embedder);
  sqlite::Database& database() const { return *database_; }
  StoreLinks links() const { return StoreLinks(*database_); }

  // Changes. A name finds its person in any case, but its very spelling first.

  /// Makes one transaction of the changes that `change` makes, also to the database `other` unless that is empty.
  void write(const std::function<void()>& change, const std::filesystem::path& other = {});

  /// Adds those of `templates` whose source the person does not have yet, and returns how many that is.
  size_t add(std::string_view name, std::span<const Template> templates);
  /// The same for any number of people: all of `feed`'s templates, or none. If those are `origin`'s, all its people
  /// come too, with their lasting ids.
  Additions add_all(const Feed& feed, const GalleryDatabase* origin = nullptr);
  /// Gives the id to the person of that name, who may be new. Returns their id here.
  int64_t add_person(std::string_view name, int64_t lasting_id = new_lasting_id());

  /// Refuses a `new_name` that is someone else's.
  void rename(std::string_view name, std::string_view new_name);
  /// Gives `name`'s templates and ids to `into`. Of two templates from one source, one with a crop is kept.
  void merge(std::string_view name, std::string_view into);
  /// It changes no result: only lists that show people look at it.
  void set_hidden(std::string_view name, bool hidden);
  /// These two then wipe the file, so that none of those bytes remain in it. Ids that are not there are passed over.
  void remove_people(std::span<const int64_t> ids);
  void remove_templates(std::span<const int64_t> ids);
  /// Removes the person too. It keeps 32 bits of their name's hash, for was_forgotten(), and notes `event` for the
  /// stores that have yet to erase them.
  void forget(const Person& person, int64_t event);
  /// Puts people back as they were `before`. Throws Errc::invalid_argument unless they still are as `after`.
  void restore(const Dossiers& before, const Dossiers& after);

  /// Replaces every vector with what `embed` makes of its crop, and returns how many those are. The file changes at
  /// the very end, and others can use it until then. Its stores are then due to follow.
  size_t migrate(const EmbedderId& embedder, const EmbedCrops& embed, Cropless cropless);

  // Questions.

  /// Everyone, by name.
  std::vector<Person> people() const;
  std::vector<PersonCard> cards() const;
  std::optional<Person> find(std::string_view name) const;
  /// Throws unknown_person() for a name that is not enrolled.
  Person person(std::string_view name) const;
  /// Whether someone of that name was forgotten, and nobody has it now.
  bool was_forgotten(std::string_view name) const;
  /// Those who have templates without a crop, each with the number of those.
  std::vector<Person> people_lacking_crops() const;
  /// Of those who are there.
  Dossiers dossiers(const std::set<int64_t>& people) const;

  bool has_source(std::string_view name, std::string_view source) const;
  /// Both are empty if there is no such template, and the picture also if it has no crop.
  std::string owner_of(int64_t id) const;
  std::string picture_of(int64_t id) const;
  /// These two are of one person, or of everyone if `name` is empty. The oldest come first.
  size_t template_count(std::string_view name = {}) const;
  std::vector<TemplateOwner> template_owners(std::string_view name, size_t offset, size_t limit) const;
  /// A person's templates, oldest first. None for a name that is not enrolled.
  std::vector<Template> templates(std::string_view name) const;
  /// Visits every template as of one moment, oldest first. Writers wait until it returns.
  void for_each_template(const Visitor& visit) const;

  /// All names and vectors as of one moment.
  Roster roster() const;
  /// Whether everyone and every template of a roster that was read from this file is still here, under the same name.
  bool has_only_grown_since(const Roster& roster) const;
  /// Adds to such a roster what has come since.
  void extend(Roster& roster) const;
  /// If people have been renamed since, and nothing else has happened but additions: the present roster, which shares
  /// that one's templates.
  std::optional<Roster> renamed(const Roster& roster) const;

  /// Reads the whole file, and throws if a page, a name or a vector is damaged.
  void check() const;

  /// Differs from its last value if another GalleryDatabase, in any process, has changed the file since. Takes
  /// microseconds.
  int64_t revision() const { return database_->revision(); }

 private:
  explicit GalleryDatabase(std::unique_ptr<sqlite::Database> database);
  void check_before_writing();
  /// For a change that adds to no roster, but outdates it.
  void revise(const std::function<void()>& change);
  bool has_templates() const;
  std::vector<Template> templates_of(int64_t person) const;
  /// Call it within a transaction.
  void require_unmigrated() const;

  std::unique_ptr<sqlite::Database> database_;
  EmbedderId embedder_;
  bool is_checked_ = false;
  mutable bool has_read_rows_ = false;
  bool has_traces_ = false;  ///< Of what the transaction that is under way has removed.
};

/// Throws unless it has `dim` finite values that are not all zero.
void validate_vector(std::span<const float> vector, size_t dim);

/// Throws Errc::wrong_model, naming `file`, unless the two are one embedder.
void require_same_embedder(const std::filesystem::path& file, const EmbedderId& stored, const EmbedderId& wanted);
Error unknown_person(const std::filesystem::path& gallery, std::string_view name, std::string_view meant = {});
Error unknown_template(const std::filesystem::path& gallery, int64_t id);

}  // namespace l1face
