// The window of `l1face live`. It exists only where L1FACE_WITH_WINDOW is 1.
#pragma once

#include <filesystem>
#include <string>

#include <l1face/outputs.h>
#include <l1face/watch.h>

#include "samples/cli/command.h"

namespace l1face::cli {

struct WindowOptions {
  std::string renderer = "auto";     ///< "auto", "cuda" or "gl".
  bool blur_unknown = false;         ///< The watch must be for hiding.
  std::filesystem::path screenshot;  ///< Where to save the window's last picture, if not empty.

  Output screenshot_kind() const { return blur_unknown ? Output::hiding_copy : Output::sharp_copy; }
};

/// Shows `cameras`, which fill `history`, until the user quits, a signal comes or every source has ended. Throws if
/// there is no display.
Exit run_live_window(Watch& cameras, History& history, const WindowOptions& options);

}  // namespace l1face::cli
