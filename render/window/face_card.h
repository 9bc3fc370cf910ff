// The card that opens on a face or an arrival, to give it a name or to take a wrong one away.
#pragma once

#include "render/window/canvas.h"
#include "render/window/scene.h"
#include "render/window/text_field.h"

namespace l1face::render {

class FaceCard {
 public:
  /// `place` is what was clicked, on the screen.
  void open(Enrollee who, std::optional<std::string> name, const Box& place);
  /// Returns a sentence for the user if something was done. A failure is shown on the card, which stays open.
  std::optional<std::string> draw(const Canvas& canvas, Controls& controls);
  void close() { closing_ = true; }
  bool is_open() const { return who_.has_value(); }
  /// The face in view that it is open on, or null.
  const FaceId* face() const { return who_ ? std::get_if<FaceId>(&*who_) : nullptr; }

 private:
  std::optional<std::string> draw_contents(const Canvas& canvas, Controls& controls, Enrollee who);
  /// Returns whether the user has settled on what is typed.
  bool draw_field(const Canvas& canvas);
  /// Returns the one that was clicked.
  std::optional<std::string> draw_completions(const Canvas& canvas, Controls& controls);

  std::optional<Enrollee> who_;
  std::optional<std::string> name_;
  Box place_;
  bool opening_ = false;
  bool closing_ = false;
  TextField field_;
  std::vector<std::string> completions_;
  std::string problem_;
};

}  // namespace l1face::render
