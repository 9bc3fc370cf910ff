// One video's findings as subtitles.
#pragma once

#include <l1face/findings.h>

#include "engine/core/files.h"

namespace l1face {

/// Writes cues that never overlap and list who is on screen in `video`. The caller commits `out`.
void write_webvtt(AtomicFile& out, const Findings& findings, const FileFindings& video);

}  // namespace l1face
