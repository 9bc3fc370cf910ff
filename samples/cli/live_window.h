// The window of `l1face live`. It exists only where L1FACE_WITH_WINDOW is 1.
#pragma once

#include <filesystem>
#include <string>

#include "engine/jobs/live/live_session.h"
#include "samples/cli/command.h"

namespace l1face::cli {

struct WindowOptions {
  std::string renderer = "auto";     ///< "auto", "cuda" or "gl".
  bool blur_unknown = false;         ///< The session must find glimpses.
  std::filesystem::path screenshot;  ///< Where to save the window's last picture, if not empty.
};

/// Shows `session` until the user quits, a signal comes or every source has ended. Throws if there is no display.
Exit run_live_window(LiveSession& session, const WindowOptions& options);

}  // namespace l1face::cli
