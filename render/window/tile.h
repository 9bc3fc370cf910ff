// One source's cell of the grid: its picture, what is drawn over the faces, and its state.
#pragma once

#include <optional>

#include "render/window/canvas.h"
#include "render/window/motion.h"
#include "render/window/renderer.h"
#include "render/window/scene.h"

namespace l1face::render {

class Tile {
 public:
  struct Look {
    bool with_label = false;
    std::optional<int64_t> chosen;  ///< A track to pick out.
  };

  /// Call before each frame of the window.
  void update(const Source& source, Renderer& renderer, bool hide_unknown);
  void draw(const Canvas& canvas, const Source& source, const Box& cell, const Look& look);

  /// The face that was drawn under that point, if any.
  const Face* face_at(const Source& source, Point point) const;
  Box place_of(const Face& face) const { return on_screen(motions_[face.track].box); }
  Texture* texture() const { return picture_.texture(); }

 private:
  Box on_screen(const Box& box) const;
  void draw_trail(const Canvas& canvas, const Face& face, double now) const;

  std::shared_ptr<const Image> frame_;
  std::shared_ptr<const Image> shown_;  ///< That frame, or a copy in which faces are hidden.
  GpuPicture picture_;
  Motions motions_;
  Box place_;
  float zoom_ = 1;
};

}  // namespace l1face::render
