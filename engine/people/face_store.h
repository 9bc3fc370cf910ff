// What scan indexes and histories have in common: they keep faces and no names, and follow their gallery when it
// forgets someone or moves to another pack.
#pragma once

#include <l1face/naming.h>
#include <l1face/upkeep.h>

#include "engine/gallery/watched_gallery.h"
#include "engine/people/store_header.h"
#include "engine/vision/stills.h"

namespace l1face {

/// Empty for a store in memory.
std::filesystem::path linked_path(const sqlite::Database& store);

/// Whose faces are sought: those that the roster names as the person.
struct Sought {
  const Pack& pack;
  std::shared_ptr<const Roster> roster;
  int64_t person = 0;
  NamingOptions naming{};
};

enum class Erasing { only_count, for_good };

class FaceStore {
 public:
  virtual ~FaceStore() = default;

  virtual sqlite::Database& database() = 0;
  virtual bool is_history() const = 0;
  /// Leaves none of those faces' bytes in the file.
  virtual StoreReport erase(const Sought& sought, Erasing erasing, const ProgressSink& progress) = 0;
  /// The same for the faces that last bore the names of the people with these lasting ids. It needs no template.
  virtual void erase_known_as(const std::set<int64_t>& ids) = 0;
  /// Embeds its crops again, and returns the number of its faces. It changes in one step at the end.
  virtual size_t migrate(Stills& stills, int threads, const ProgressSink& progress) = 0;
};

/// The link that using the store with these models makes.
StoreLink link_to(FaceStore& store, const FaceModels& models);

/// Erases those whom the gallery has forgotten since it was linked to the store, unless that is read-only.
void catch_up_on_forgetting(FaceStore& store, WatchedGallery& gallery);

/// Says that it has nothing left to erase for that occasion of forgetting.
void note_caught_up(FaceStore& store, int64_t event);

/// Comes before each use of a store with a gallery. The store catches up on forgetting and on a migration, and the
/// gallery notes where it is. Throws Errc::wrong_model if it is another embedder's and no migration is due.
void attend(FaceStore& store, WatchedGallery& gallery, Stills& stills, const ProgressSink& progress = {});

/// Creates a gallery that is still missing, so that a store which is being filled is linked from the start.
void create_for_linking(WatchedGallery& gallery);

}  // namespace l1face
