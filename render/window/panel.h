// The side panel: who is here, who came, the false-alarm setting, and how fast it all runs.
#pragma once

#include <map>
#include <span>

#include "render/window/canvas.h"
#include "render/window/tile.h"

namespace l1face::render {

class Panel {
 public:
  Panel(Renderer& renderer, Controls& controls, bool hide_unknown)
      : renderer_(renderer), controls_(controls), hide_unknown_(hide_unknown) {}

  /// Fills the current Dear ImGui window, and returns the face whose row was clicked, if any.
  std::optional<FaceId> draw(const Canvas& canvas, const Scene& scene, std::span<const Tile> tiles);

 private:
  struct Portrait {
    GpuPicture picture;
    int frame_used = 0;
  };

  std::optional<FaceId> draw_present(const Canvas& canvas, const Scene& scene, std::span<const Tile> tiles);
  void draw_likeness(const Canvas& canvas, const Face& face, const Tile& tile, const Box& place);
  void draw_false_alarm(const Canvas& canvas, const Scene& scene);
  void draw_renderer(const Canvas& canvas) const;

  Renderer& renderer_;
  Controls& controls_;
  bool hide_unknown_;
  std::map<std::string, Portrait> portraits_;
  float lower_height_ = 0;  ///< Of the part under the people, as it was last drawn.
};

}  // namespace l1face::render
