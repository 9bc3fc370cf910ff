// The places that hold a photo's or a video's XMP, and which of them counts first.
#pragma once

#include <l1face/error.h>

#include <vector>

#include "engine/tags/xmp_packet.h"

namespace l1face {

inline constexpr const char* kXmpOrientation = "tiff:Orientation";
/// Where XMP says when a picture was taken, the most exact first.
inline constexpr const char* kXmpTimesTaken[] = {"exif:DateTimeOriginal", "photoshop:DateCreated"};

struct XmpSource {
  enum class Kind : uint8_t {
    sidecar,
    photo,
    anothers,  ///< The sidecar of a file with the same stem, such as the raw file that the photo was made from.
  };

  Kind kind = Kind::photo;
  XmpPacket packet{};
  std::filesystem::path file{};

  /// Empty also for a value that l1face only copied there, since its origin may have changed since.
  std::string stated(const std::string& property) const;
};

/// The path at which a sidecar notes what l1face copied into `property`.
std::string copy_note(const std::string& property);

/// Those of sidecar_paths() that exist. `passed_over` hears of a damaged one, and without it that throws.
std::vector<XmpSource> read_sidecars(const std::filesystem::path& file, const ErrorSink& passed_over = {});
/// The sidecars and the photo's own packet, in the order of Kind.
std::vector<XmpSource> read_xmp_sources(const std::filesystem::path& photo);

}  // namespace l1face
