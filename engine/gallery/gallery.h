// People and their face templates, in one SQLite file that only its owner can read.
//
//   Gallery gallery = Gallery::open_or_create(file, embedder);
//   gallery.add("Ada", templates);
//   Roster roster = load_roster(file, embedder);
//
// Every change is one transaction, and is on the disk when the call returns. Any number of processes may use the
// file at once; they wait for each other. One thread at a time uses a Gallery.
#pragma once

#include <l1face/geometry.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/gallery/roster.h"

namespace l1face {
namespace sqlite {
class Database;
}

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
};

struct Person {
  int64_t id = 0;  ///< Never given to anyone else.
  std::string name;
  size_t templates = 0;
};

class Gallery {
 public:
  static constexpr int kFormatVersion = 1;

  /// Opens a gallery whatever its embedder. If there is no such file, returns nothing and creates nothing.
  static std::optional<Gallery> open(const std::filesystem::path& file);
  /// Creates the file and its folders if need be. Refuses a gallery of another embedder.
  static Gallery open_or_create(const std::filesystem::path& file, const EmbedderId& embedder);

  Gallery(Gallery&&) noexcept;
  Gallery& operator=(Gallery&&) noexcept;
  ~Gallery();

  const EmbedderId& embedder() const { return embedder_; }
  /// Throws Errc::wrong_model unless the templates were made by `embedder`.
  void require_embedder(const EmbedderId& embedder) const;

  /// Adds those of `templates` whose source the person does not have yet, and returns how many that is.
  size_t add(std::string_view name, std::span<const Template> templates);
  bool has_source(std::string_view name, std::string_view source) const;

  /// Everyone, by name.
  std::vector<Person> people() const;
  /// A person's templates, oldest first. None for a name that is not enrolled.
  std::vector<Template> templates(std::string_view name) const;
  /// All names and vectors as of one moment.
  Roster roster() const;

  /// Differs from its last value if another Gallery, in any process, has changed the file since. Takes microseconds.
  int64_t revision() const;

 private:
  explicit Gallery(const std::filesystem::path& file);

  std::unique_ptr<sqlite::Database> database_;
  EmbedderId embedder_;
};

/// The roster of the gallery `file`, which must be `embedder`'s. Empty if there is no such file.
Roster load_roster(const std::filesystem::path& file, const EmbedderId& embedder);

}  // namespace l1face
