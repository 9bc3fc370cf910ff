#include "tests/fuzz/media.h"

#include <l1face/preview.h>

#include <cmath>
#include <fstream>

#include "engine/media/media_kind.h"
#include "engine/media/photo/photo.h"
#include "engine/media/video/source_clock.h"
#include "engine/media/video/video_reader.h"
#include "engine/tags/face_tags.h"
#include "tests/fuzz/nonsense_model.h"

namespace l1face::fuzz {

void read_media_file(const std::filesystem::path& file) {
  constexpr int kMostFrames = 30;
  day_taken(file);
  if (media_kind(file) == MediaKind::photo) {
    read_photo_to_show(file, 8);
    read_photo(file, [](const Error& /*damage*/) {});
    photo_turn(file);
    return;
  }
  VideoReader video(file, {.for_viewing = true});
  double last = -1;
  for (int count = 0; const auto frame = count < kMostFrames ? video.next() : std::nullopt; ++count) {
    require(std::isfinite(frame->time) && frame->time > last, "the time does not go on");
    last = frame->time;
  }
  source_clock(file);
}

void update_sidecar(const std::filesystem::path& photo, std::string_view packet) {
  const std::filesystem::path takeout = std::filesystem::path(photo) += ".json";
  const std::array faces{FaceTag{"Ada", {0.1F, 0.1F, 0.3F, 0.3F}}};
  // As ours, and then as another program's, from which ours is made.
  for (const std::filesystem::path& file : {sidecar_of(photo), sidecar_paths(photo)[1], takeout}) {
    for (const std::filesystem::path& earlier : sidecar_paths(photo)) std::filesystem::remove(earlier);
    std::ofstream(file, std::ios::binary) << packet;
    day_taken(photo);
    try {
      for (const TagFit& fit : fit_tags(read_face_tags(photo), std::array{faces[0].box}))
        require(std::isfinite(fit.box.area()), "a region is no box");
      write_face_tags(photo, faces, true);
    } catch (const Error& error) {
      require(!error.file().empty(), "an error names no file");
    }
  }
  std::filesystem::remove(takeout);
  std::filesystem::remove(sidecar_of(photo));
}

}  // namespace l1face::fuzz
