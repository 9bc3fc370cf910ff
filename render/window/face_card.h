// The card that opens on a face, to give it a name or to take a wrong one away.
#pragma once

#include <array>

#include "render/window/canvas.h"
#include "render/window/scene.h"

namespace l1face::render {

class FaceCard {
 public:
  /// `place` is the face's box on the screen.
  void open(FaceId id, const Face& face, const Box& place);
  /// Returns a sentence for the user if something was done. A failure is shown on the card, which stays open.
  std::optional<std::string> draw(const Canvas& canvas, Controls& controls);
  /// The face that it is open on.
  std::optional<FaceId> face() const { return id_; }

 private:
  std::optional<std::string> draw_contents(const Canvas& canvas, Controls& controls);

  std::optional<FaceId> id_;
  std::optional<std::string> name_;
  Box place_;
  bool opening_ = false;
  bool wants_focus_ = false;
  std::array<char, 1024> typed_{};
  std::string problem_;
};

}  // namespace l1face::render
