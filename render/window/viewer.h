// The live window as a whole.
//
//   render::Viewer viewer(options, controls);
//   while (!viewer.closed()) viewer.show(newest_scene());
//
// Threads: the main thread alone uses it, and it calls `controls` there.
#pragma once

#include <memory>

#include "render/window/renderer.h"
#include "render/window/scene.h"

namespace l1face::render {

struct ViewerOptions {
  RendererChoice renderer = RendererChoice::automatic;
  bool hide_unknown = false;
};

class Viewer {
 public:
  /// Opens the window. Throws, saying what to do, if that cannot be done. `controls` must outlive the viewer.
  Viewer(const ViewerOptions& options, Controls& controls);
  ~Viewer();

  /// Handles the user's input and draws `scene`. If nothing has changed, it only sleeps for a few milliseconds.
  void show(const Scene& scene);
  /// Draws `scene`, and returns the window's pixels as RGB.
  Image capture(const Scene& scene);
  bool closed() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace l1face::render
