// Findings as one HTML page that needs no network. The page itself is in report/.
#pragma once

#include <l1face/findings.h>

#include <filesystem>

#include "engine/core/files.h"

namespace l1face {

/// Writes the page, which links to the videos and photos by their paths from `report_path`. It holds every
/// appearance, and as many face pictures as fit a budget. `index`, if there is one, goes into the command that names
/// a stranger. The caller commits `out`.
void write_report(AtomicFile& out, const std::filesystem::path& report_path, const Findings& findings,
                  const std::filesystem::path& index = {});

}  // namespace l1face
