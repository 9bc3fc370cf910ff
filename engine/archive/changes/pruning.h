// Takes the faces of pictures that are gone out of an index. What the user has said of them stays, in case they return.
#pragma once

#include "engine/archive/changes/setup.h"

namespace l1face {

/// Long enough to notice that a file was deleted by mistake.
inline constexpr std::chrono::days kGracePeriod{30};

/// Of those that have been gone for so long. Returns the number of their tracks, and leaves none of their bytes. A
/// group that had its name only through them keeps it.
size_t prune(const ArchiveSetup& setup, const std::shared_ptr<ScanIndex>& opened, std::chrono::seconds gone_for);

}  // namespace l1face
