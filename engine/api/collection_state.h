// What the parts of Collection share.
#pragma once

#include <l1face/collection.h>

#include <deque>

#include "engine/api/internals.h"
#include "engine/archive/changes/editor.h"
#include "engine/archive/memory/folder_watch.h"
#include "engine/archive/memory/follower.h"
#include "engine/archive/questions/replay.h"
#include "engine/archive/questions/similar_faces.h"

namespace l1face {

struct Collection::State {
  using Edit = std::function<Deed(Editor&)>;

  State(const Gallery& people, const std::filesystem::path& index, const NamingOptions& naming);

  /// Takes the turn. The strangers among `subjects` must be shown as such.
  Change make(const Edit& edit, const std::vector<Who>& subjects = {});
  // These need the turn.
  Deed apply(const Edit& edit, const std::vector<Who>& subjects = {});
  Forgetting forget(Who who, Erasing erasing);
  /// Null until the file has been scanned for hiding.
  const MaskPlan* masks(int64_t file, std::span<const Who> kept);
  void show_latest() { latest.set(done.empty() ? std::nullopt : std::optional(done.back().change)); }

  Gallery gallery;
  ArchiveSetup setup;
  Mirror mirror{setup};
  SharedReader reader{IndexLink(setup.index)};
  std::deque<Deed> done;  ///< This and the next two need the mirror's turn.
  /// Counted on from the time, so that a page which has stayed open over a restart undoes nothing of another's.
  int64_t last_change = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  /// With its scan, the overview's revision and who is kept, since a player asks for it piece by piece.
  std::pair<std::tuple<int64_t, int64_t, std::set<Who>>, MaskPlan> last_masks;
  Latest<std::optional<Change>> latest;
  TagReader tags;
  OpenTags open_tags{setup.gallery};
  FolderWatch folders{setup};
  Follower follower{setup, mirror, tags};
};

}  // namespace l1face
