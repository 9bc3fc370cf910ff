// The names that photo managers keep for the faces in a photo: XMP regions, in the Metadata Working Group's form or in
// Microsoft's. Any thread may call these.
#pragma once

#include <l1face/geometry.h>

#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace l1face {

struct FaceTag {
  std::string name;
  Box box;                            ///< In shares of the upright photo, if its writer followed the standard.
  std::vector<Box> other_readings{};  ///< Where it is if its writer meant a turned picture.
  size_t list = 0;                    ///< The tags of one list have one writer, and so one reading.
};

struct TagFit {
  Box box;                       ///< The tag's, in the reading that counts.
  std::optional<size_t> face{};  ///< The face that it lies on. No two tags get the same.
};

/// Throws Errc::unsupported in a build without Exempi, in which photos have no tags and none can be written.
void require_face_tags();
/// The faces that others have named, in the photo's sidecars and in the photo itself. Throws if a sidecar is damaged.
std::vector<FaceTag> read_face_tags(const std::filesystem::path& photo);
/// One result for each of a photo's `tags`. `faces` are all that were found in it, in shares of the upright photo.
/// Another reading counts only if it fits most of a list's tags, and more of them than any rival does.
std::vector<TagFit> fit_tags(std::span<const FaceTag> tags, std::span<const Box> faces);
/// Brings PHOTO.xmp up to date with `faces`, and keeps all else in it. A face without a name only helps to place
/// others' tags. A name that someone else gave a face stays, and ours follow `faces`. If those `are_all` that have
/// names, we take ours from every other face.
void write_face_tags(const std::filesystem::path& photo, std::span<const FaceTag> faces, bool are_all);

inline Box in_shares(const Box& box, int width, int height) {
  const auto across = static_cast<float>(width), down = static_cast<float>(height);
  return {box.x / across, box.y / down, box.width / across, box.height / down};
}

/// The one that l1face writes.
inline std::filesystem::path sidecar_of(const std::filesystem::path& photo) {
  return std::filesystem::path(photo) += ".xmp";
}
/// Every path at which its XMP sidecars are looked for, in the order in which they count. It opens nothing.
std::array<std::filesystem::path, 4> sidecar_paths(const std::filesystem::path& photo);

}  // namespace l1face
