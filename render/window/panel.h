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

  struct Click {
    Enrollee who;
    std::optional<std::string> name;
    Box place;  ///< Beside which to open their card.
  };

  /// Fills the current Dear ImGui window, and returns whose row was clicked, if any.
  std::optional<Click> draw(const Canvas& canvas, const Scene& scene, std::span<const Tile> tiles);
  void toggle_timings() { with_timings_ = !with_timings_; }

 private:
  struct Portrait {
    GpuPicture picture;
    int frame_used = 0;
  };

  std::optional<Click> draw_present(const Canvas& canvas, const Scene& scene, std::span<const Tile> tiles);
  std::optional<Click> draw_arrivals(const Canvas& canvas, std::span<const Arrival> arrivals);
  void draw_likeness(const Canvas& canvas, const Face& face, const Tile& tile, const Box& place);
  void draw_portrait(const Canvas& canvas, const std::shared_ptr<const Image>& picture, const Box& place);
  void draw_false_alarm(const Canvas& canvas, const Scene& scene);
  void draw_timings(const Canvas& canvas, const Scene& scene);

  Renderer& renderer_;
  Controls& controls_;
  bool hide_unknown_;
  bool with_timings_ = false;
  std::map<std::shared_ptr<const Image>, Portrait> portraits_;
  float lower_height_ = 0;  ///< Of the part under the people, as it was last drawn.
};

}  // namespace l1face::render
