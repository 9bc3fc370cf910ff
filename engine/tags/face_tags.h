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
  std::string name;
  Box box;  ///< In shares of the upright photo.
};

void require_face_tags();
/// The faces that others have named, in the photo's sidecar or, if that has no regions, in the photo itself.
std::vector<FaceTag> read_face_tags(const std::filesystem::path& photo);
/// Brings PHOTO.xmp up to date with `faces`, and keeps all else in it. A name that someone else gave a face stays, and
/// ours follow `faces`. If those `are_all` that have names, we take ours from every other face.
void write_face_tags(const std::filesystem::path& photo, std::span<const FaceTag> faces, bool are_all);

inline std::filesystem::path sidecar_of(const std::filesystem::path& photo) {
  return std::filesystem::path(photo) += ".xmp";
}

}  // namespace l1face
