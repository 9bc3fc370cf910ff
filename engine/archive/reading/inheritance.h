// What a new scan takes over from the index before it is stored: strangers' numbers, erasures, and the decisions on a
// picture that has grown or been edited into its own.
#pragma once

#include "engine/archive/store/scan_index.h"

namespace l1face {

/// Who was enrolled when a scan began. It is used only to leave out those who are forgotten while the scan runs.
struct PeopleAtStart {
  std::shared_ptr<const Roster> roster;
  int64_t last_erasure = 0;  ///< Of the index, by then.
};

/// Other pictures that lay at the same path.
struct Forerunners {
  std::vector<int64_t> outgrown;  ///< The shorter states of a recording.
  int64_t replaced = 0;           ///< That one of them whose scan with the same settings is about to go, if any.
  int64_t overwritten = 0;        ///< What lay there last, if it is none of them. It may have been another photo.
};

/// Changes `record`, which is about to be stored as `about`. Call it within the same write.
void inherit(ScanIndex& index, const Pack& pack, const PeopleAtStart& people, const StoredScan& about,
             const Forerunners& forerunners, ScanRecord& record);

/// The same for a picture whose scan is stored already, and which has taken the path of `overwritten`.
void inherit_decisions(ScanIndex& index, const Pack& pack, int64_t overwritten, const StoredScan& scan);

}  // namespace l1face
