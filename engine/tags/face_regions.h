// The regions in a photo's XMP. The standard gives them in shares of the picture as it is stored, before it is turned
// upright.
#pragma once

#include "engine/media/orientation.h"
#include "engine/tags/face_tags.h"
#include "engine/tags/sidecars.h"

namespace l1face {

inline const std::string kRegionList = "mwg-rs:Regions/mwg-rs:RegionList";
inline const std::string kDimensions = "mwg-rs:Regions/mwg-rs:AppliedToDimensions/stDim:";
// A description tells our names from others'. It stops fitting when someone changes the name.
inline constexpr std::string_view kOurRegion = "Found by l1face as ";
inline constexpr std::string_view kOurName = "Named by l1face as ";
/// Within a region that l1face copied from another place: the name that it had there, after "=".
inline const std::string kCopiedName = "/mwg-rs:Extensions/l1face:CopiedName";
inline const std::string kMicrosoftsRegions = "MP:RegionInfo";
/// Programs draw a face's box tighter or looser, or round the whole head. Less would take the face next to it.
inline constexpr float kSameFaceOverlap = 0.2F;

struct Region {
  const XmpPacket* packet = nullptr;
  std::string path;  ///< Empty for one of Microsoft's.
  FaceTag tag;       ///< Without a name if it has only a marker for none.
  bool is_face = true;
  std::string_view ours{};  ///< kOurRegion, kOurName or nothing.
  bool is_copy = false;     ///< Whether it is still as l1face copied it.

  bool has_others_name() const { return is_face && !tag.name.empty() && ours.empty(); }
};

class PhotoRegions {
 public:
  /// Throws if a sidecar is damaged.
  explicit PhotoRegions(const std::filesystem::path& photo) : photo_(photo), sources_(read_xmp_sources(photo)) {}

  const std::vector<XmpSource>& sources() const { return sources_; }
  /// The regions that count, from all sources. Of those on one face, the first source's stays, and the first with
  /// another's name. Copies come last, so they stand only for what is no longer at its origin.
  std::vector<Region> merged();
  /// Every region in the standard's form, whether it counts or not.
  std::vector<Region> listed_in(const XmpSource& source);
  /// False if its regions were made for another picture.
  bool suits(const XmpSource& source);

  std::pair<int, int> stored_size();
  Box as_stored(const Box& upright);

 private:
  std::vector<Region> microsofts_in(const XmpSource& source);
  FaceTag tag_at(const std::string& name, const Box& stated, const XmpSource& source);
  Orientation turn();

  std::filesystem::path photo_;
  std::vector<XmpSource> sources_;
  std::optional<Orientation> turn_;  ///< These two cost a reading of the photo.
  std::optional<std::pair<int, int>> size_;
};

}  // namespace l1face
