#include <l1face/error.h>

#include "engine/tags/face_tags.h"

namespace l1face {

void require_face_tags() {
  throw Error(Errc::unsupported, "this build cannot read or write XMP; install libexempi-dev, and build it again");
}

std::vector<FaceTag> read_face_tags(const std::filesystem::path& /*photo*/) {
  require_face_tags();
  return {};
}

void write_face_tags(const std::filesystem::path& /*photo*/, std::span<const FaceTag> /*faces*/, bool /*are_all*/) {
  require_face_tags();
}

}  // namespace l1face
