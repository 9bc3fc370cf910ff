// Whom to offer first when a stranger is to be named. It gives no name, so it needs no bar.
#pragma once

#include "engine/archive/questions/overview.h"
#include "engine/archive/store/scan_index.h"

namespace l1face {

/// The people who are most like the stranger's best few faces. Without the hidden, and those whom the user has ruled
/// out.
std::vector<Who> likeliest_people(const Overview& overview, Who stranger, size_t count, const Pack& pack,
                                  ScanIndex& index);

}  // namespace l1face
