// One source's cell of the grid: its picture, what is drawn over the faces, and its state.
#pragma once

#include <optional>

#include "render/canvas.h"
#include "render/motion.h"
#include "render/renderer.h"
#include "render/scene.h"

namespace l1face::render {

class Tile {
 public:
  struct Look {
    bool hide_unknown = false;
    bool with_label = false;
    std::optional<int64_t> chosen;  ///< A track to pick out.
  };

  /// Call before each frame of the window.
  void update(const Source& source, Renderer& renderer);
  void draw(const Canvas& canvas, const Source& source, const Box& cell, const Look& look);

  /// The face that was drawn under that point, if any.
  const Face* face_at(const Source& source, Point point) const;
  Box place_of(const Face& face) const { return on_screen(motions_[face.track].box); }
  Texture* texture() const { return picture_.texture(); }

 private:
  Box on_screen(const Box& box) const;
  void draw_trail(const Canvas& canvas, const Face& face, double now) const;

  GpuPicture picture_;
  Motions motions_;
  Box place_;
  float zoom_ = 1;
};

}  // namespace l1face::render
