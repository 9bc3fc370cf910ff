#include "engine/archive/changes/setup.h"

#include "engine/archive/changes/index_store.h"

namespace l1face {

// The roster is taken first. If it lacked someone whom the index had not heard of as forgotten, matching with it would
// lose the last trace of which faces are theirs.
std::shared_ptr<const Roster> ArchiveSetup::attend(const std::shared_ptr<ScanIndex>& opened,
                                                   const ProgressSink& progress) const {
  gallery.refresh();
  std::shared_ptr<const Roster> roster = gallery.roster();
  IndexStore store(opened);
  l1face::attend(store, gallery, stills, progress);
  return roster;
}

Catalogue ArchiveSetup::catalogue(const std::shared_ptr<ScanIndex>& opened, const ProgressSink& progress) const {
  return {opened, stills.models().pack(), attend(opened, progress), naming};
}

}  // namespace l1face
