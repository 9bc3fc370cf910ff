// A scan's frames, with today's names on their faces.
#pragma once

#include "engine/archive/questions/catalogue.h"
#include "engine/archive/questions/mask_plan.h"
#include "engine/archive/questions/rows.h"

namespace l1face {

class Replay {
 public:
  /// Everyone who is not `wanted`, or has no name, is hidden.
  Replay(Catalogue& catalogue, const StoredScan& scan, const Selection& wanted);

  MaskPlan plan() const;
  /// The masks are those of plan() if the scan was made for hiding.
  void play(const std::function<void(const FrameResult&)>& sink);

 private:
  struct Identity {
    const KeptFace* face = nullptr;
    std::optional<Who> who{};
  };

  Identity identity_in(const FileFaces& faces, int64_t track, double time) const;
  Identity identity_of(const StoredBox& box, double time) const;
  HeadFrame heads_in(const StoredFrame& frame) const;

  Catalogue& catalogue_;
  StoredScan scan_;
  const Selection& wanted_;
  FileFaces faces_;
  FileFaces naming_faces_;  ///< These two are empty unless another scan gives the names.
  std::vector<StoredFrame> naming_frames_;
};

}  // namespace l1face
