// What a new scan takes over from the index before it is stored: the user's corrections and the strangers' numbers of
// earlier scans of the same content, and the erasure of those who were forgotten.
#pragma once

#include "engine/archive/scan_index.h"

namespace l1face {

/// Who was enrolled when a scan began. It is used only to leave out those who are forgotten while the scan runs.
struct PeopleAtStart {
  std::shared_ptr<const Roster> roster;
  size_t forgettings = 0;  ///< How many the index had then.
};

/// The shorter states of a recording that has grown, by their fingerprints.
struct Outgrown {
  std::vector<std::string> states;
  std::string replaced;  ///< The one whose scan with the same settings is about to go, if any.
};

/// Changes `record`, which is about to be stored as `about`. Call it within the same write.
void inherit(ScanIndex& index, const Pack& pack, const PeopleAtStart& people, const StoredScan& about,
             const Outgrown& outgrown, ScanRecord& record);

}  // namespace l1face
