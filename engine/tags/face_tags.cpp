// A region is given by its centre and size, in shares of the picture as it is stored, before EXIF turns it upright.
#include "engine/tags/face_tags.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "engine/core/files.h"
#include "engine/media/exif.h"
#include "engine/media/orientation.h"
#include "engine/media/photo/photo.h"
#include "engine/tags/xmp_packet.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

constexpr const char* kRegionList = "Regions/mwg-rs:RegionList";
constexpr const char* kDimensions = "Regions/mwg-rs:AppliedToDimensions/stDim:";
/// Programs draw a face's box tighter or looser, but neighbouring faces overlap less than this.
constexpr float kSameFaceOverlap = 0.25F;

Box transposed(const Box& box) { return {box.y, box.x, box.height, box.width}; }

Box mirrored(Box box, Orientation turn) {
  if (turn.mirror_x) box.x = 1 - box.right();
  if (turn.mirror_y) box.y = 1 - box.bottom();
  return box;
}

Box as_upright(const Box& stored, Orientation turn) {
  return mirrored(turn.transpose ? transposed(stored) : stored, turn);
}

Box as_stored(const Box& upright, Orientation turn) {
  return turn.transpose ? transposed(mirrored(upright, turn)) : mirrored(upright, turn);
}

Orientation orientation_of_photo(const fs::path& photo) {
  return Orientation::from_tag(Exif::of_photo(photo).orientation());
}

// A description tells our names from others'. It stops fitting when someone changes the name.
constexpr std::string_view kOurRegion = "Found by l1face as ";
constexpr std::string_view kOurName = "Named by l1face as ";

struct FaceRegion {
  std::string path;
  std::string name;
  Box box;                ///< As stored.
  std::string_view ours;  ///< One of those two, or nothing.
};

std::string region_path(size_t number) { return fmt::format("{}[{}]", kRegionList, number); }

size_t count_regions(const XmpPacket& packet) {
  size_t count = 0;
  while (packet.has(region_path(count + 1))) ++count;
  return count;
}

std::vector<FaceRegion> face_regions(const XmpPacket& packet) {
  std::vector<FaceRegion> regions;
  for (size_t number = 1, count = count_regions(packet); number <= count; ++number) {
    const std::string path = region_path(number), type = packet.text(path + "/mwg-rs:Type");
    if (type != "Face" && !type.empty()) continue;
    const auto share = [&](const char* field, const char* side) {
      const bool in_pixels = packet.text(path + "/mwg-rs:Area/stArea:unit") == "pixel";
      return packet.number(path + "/mwg-rs:Area/stArea:" + field).value_or(0) /
             (in_pixels ? packet.number(kDimensions + std::string(side)).value_or(1) : 1);
    };
    const Box box = Box::around({share("x", "w"), share("y", "h")}, share("w", "w"), share("h", "h"));
    const std::string name = packet.text(path + "/mwg-rs:Name");
    const auto is_marked = [&](std::string_view mark) {
      return packet.text(path + "/mwg-rs:Description") == std::string(mark) + name;
    };
    if (box.width > 0 && box.height > 0)
      regions.push_back({path, name, box, is_marked(kOurRegion) ? kOurRegion : is_marked(kOurName) ? kOurName : ""});
  }
  return regions;
}

void name_region(XmpPacket& packet, const FaceRegion& region, const std::string& name) {
  packet.set(region.path + "/mwg-rs:Name", name);
  if (!region.ours.empty() || !packet.has(region.path + "/mwg-rs:Description"))
    packet.set(region.path + "/mwg-rs:Description", std::string(region.ours.empty() ? kOurName : region.ours) + name);
}

void take_back(XmpPacket& packet, const FaceRegion& region) {
  if (region.ours == kOurRegion) return packet.erase(region.path);
  packet.erase(region.path + "/mwg-rs:Name");
  packet.erase(region.path + "/mwg-rs:Description");
}

void add_region(XmpPacket& packet, const std::string& name, const Box& box) {
  packet.append(kRegionList);
  const std::string path = region_path(count_regions(packet)), area = path + "/mwg-rs:Area/stArea:";
  packet.set(path + "/mwg-rs:Type", "Face");
  name_region(packet, {.path = path, .ours = kOurRegion}, name);
  for (const auto& [field, share] :
       {std::pair{"x", box.centre().x}, {"y", box.centre().y}, {"w", box.width}, {"h", box.height}})
    packet.set(area + field, fmt::format("{:.6f}", share));
  packet.set(area + "unit", "normalized");
}

/// Lightroom's name for a sidecar leaves out the photo's extension.
XmpPacket read_sidecar(const fs::path& photo) {
  for (const fs::path& file : {sidecar_of(photo), fs::path(photo).replace_extension(".xmp")}) {
    if (std::error_code ignored; fs::exists(file, ignored)) return XmpPacket::from_sidecar(file);
  }
  return {};
}

/// A sidecar's regions hide those in the photo, so its first ones bring those along.
void copy_regions(const XmpPacket& from, XmpPacket& to) {
  for (size_t number = 1, count = count_regions(from); number <= count; ++number) {
    to.append(kRegionList);
    for (const char* field : {"Type", "Name", "Description", "Area/stArea:x", "Area/stArea:y", "Area/stArea:w",
                              "Area/stArea:h", "Area/stArea:d", "Area/stArea:unit"}) {
      const std::string path = region_path(number) + "/mwg-rs:" + field;
      if (from.has(path)) to.set(path, from.text(path));
    }
  }
}

/// Returns whether anything has changed.
bool update_regions(XmpPacket& packet, std::span<const FaceTag> faces, bool are_all, Orientation turn) {
  std::vector<FaceRegion> others = face_regions(packet);
  bool has_changed = false;
  for (const auto& [name, upright] : faces) {
    const Box box = as_stored(intersection(upright, {0, 0, 1, 1}), turn);
    const auto region = std::ranges::max_element(others, {}, [&](const FaceRegion& it) { return iou(it.box, box); });
    if (region == others.end() || iou(region->box, box) < kSameFaceOverlap) {
      add_region(packet, name, box);
      has_changed = true;
      continue;
    }
    if (region->name != name && (region->name.empty() || !region->ours.empty())) {
      name_region(packet, *region, name);
      has_changed = true;
    }
    others.erase(region);
  }
  std::erase_if(others, [&](const FaceRegion& region) { return !are_all || region.ours.empty(); });
  // From the last on, since erasing one renumbers those after it.
  for (const FaceRegion& region : std::views::reverse(others)) take_back(packet, region);
  return has_changed || !others.empty();
}

}  // namespace

void require_face_tags() {}

std::vector<FaceTag> read_face_tags(const fs::path& photo) {
  XmpPacket packet = read_sidecar(photo);
  if (!packet.has(kRegionList)) packet = XmpPacket::from_photo(photo);
  std::vector<FaceTag> tags;
  for (const FaceRegion& region : face_regions(packet)) {
    if (!region.name.empty() && region.ours.empty()) tags.push_back({region.name, region.box});
  }
  if (tags.empty()) return tags;
  const Orientation turn = orientation_of_photo(photo);
  for (FaceTag& tag : tags) tag.box = as_upright(tag.box, turn);
  return tags;
}

void write_face_tags(const fs::path& photo, std::span<const FaceTag> faces, bool are_all) {
  const fs::path sidecar = sidecar_of(photo);
  const Orientation turn = orientation_of_photo(photo);
  about_file(sidecar, [&] {
    XmpPacket packet = read_sidecar(photo);
    if (!packet.has(kRegionList)) copy_regions(XmpPacket::from_photo(photo), packet);
    if (!update_regions(packet, faces, are_all, turn)) return;
    if (!packet.has(kDimensions + std::string("w"))) {
      const auto [width, height] = photo_size(photo);
      packet.set(kDimensions + std::string("w"), std::to_string(turn.transpose ? height : width));
      packet.set(kDimensions + std::string("h"), std::to_string(turn.transpose ? width : height));
      packet.set(kDimensions + std::string("unit"), "pixel");
    }
    // It says who is in the photo, so it is no more open than the photo is.
    std::error_code ignored;
    const fs::perms mode = fs::status(photo, ignored).permissions();
    AtomicFile output(sidecar, (static_cast<unsigned>(mode) & 0666) | 0600);
    output.write(packet.serialised());
    output.commit();
  });
}

}  // namespace l1face
