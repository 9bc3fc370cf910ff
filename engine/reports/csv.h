// Findings as a table for spreadsheets and scripts.
#pragma once

#include <l1face/findings.h>

#include "engine/core/files.h"

namespace l1face {

/// Writes RFC 4180 in UTF-8: the header `file,person,start,end,score` and a row for each appearance, with times in
/// seconds. Text that a spreadsheet would take for a formula gets a leading apostrophe. The caller commits `out`.
void write_csv(AtomicFile& out, const Findings& findings);

}  // namespace l1face
