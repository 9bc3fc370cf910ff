// The names that photo managers keep for the faces in a photo: XMP regions in the Metadata Working Group's form. Any
// thread may call these. In a build without Exempi, they throw Errc::unsupported.
#pragma once

#include <l1face/geometry.h>

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace l1face {

struct FaceTag {
  std::string name;  ///< Empty for a stranger.
  Box box;           ///< In shares of the upright photo.
};

void require_face_tags();
/// The named faces of the photo's sidecar or, if that has no regions, of the photo itself.
std::vector<FaceTag> read_face_tags(const std::filesystem::path& photo);
/// Brings PHOTO.xmp up to date with `faces`, and keeps all else in it. A name that someone else gave a face stays. One
/// that we gave follows `faces`, and goes if it is now a stranger's. `width` and `height` are the upright photo's.
void write_face_tags(const std::filesystem::path& photo, int width, int height, std::span<const FaceTag> faces);

}  // namespace l1face
