#include "engine/tags/face_regions.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "engine/core/addresses.h"
#include "engine/media/photo/photo.h"

namespace l1face {
namespace {

/// Resizing rounds the sides, and a raw file has a few more pixels than its JPEG.
constexpr float kSameShapeTolerance = 0.02F;

Box transposed(const Box& box) { return {box.y, box.x, box.height, box.width}; }

Box mirrored(Box box, Orientation turn) {
  if (turn.mirror_x) box.x = 1 - box.right();
  if (turn.mirror_y) box.y = 1 - box.bottom();
  return box;
}

Box turned(const Box& box, Orientation turn) { return mirrored(turn.transpose ? transposed(box) : box, turn); }

Box turned_back(const Box& box, Orientation turn) {
  return turn.transpose ? transposed(mirrored(box, turn)) : mirrored(box, turn);
}

/// Takes the first number of a list. It is 0 if there is none, or none that a picture could have.
float take_number(std::string_view& text) {
  constexpr float kLargest = 1e9F;
  text.remove_prefix(std::min(text.find_first_not_of(", \t\r\n+"), text.size()));
  float value = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), value).ptr - text.data());
  return std::abs(value) < kLargest ? value : 0;
}

float number_in(std::string_view text) { return take_number(text); }

bool is_usable(const Box& box) {
  constexpr float kFarOutside = 10;
  return box.width > 0 && box.height > 0 && std::max({std::abs(box.x), std::abs(box.y), box.side()}) < kFarOutside;
}

/// Whether it is only what a program writes for a face that has no name.
bool is_placeholder(const std::string& name) {
  static const std::set<std::string_view> kMarkers{
      "unknown",   "unknownperson", "unknownface", "unnamed",     "unnamedperson", "noname",   "unconfirmed", "ignored",
      "unbekannt", "ignoriert",     "inconnu",     "desconocido", "sconosciuto",   "onbekend", "unidentified"};
  constexpr size_t kPicasaIdDigits = 16;
  std::string plain = lower_case(name);
  std::erase_if(plain, [](unsigned char byte) { return byte < 128 && std::isalnum(byte) == 0; });
  if (plain.empty() ||
      (name.size() == kPicasaIdDigits && lower_case(name).find_first_not_of("0123456789abcdef") == std::string::npos))
    return true;
  return kMarkers.contains(std::string_view(plain).substr(0, plain.find_last_not_of("0123456789") + 1));
}

bool lie_on_one_face(const Region& a, const Region& b) {
  return a.is_face && b.is_face && iou(a.tag.box, b.tag.box) >= kSameFaceOverlap;
}

bool makes_needless(const Region& earlier, const Region& later) {
  constexpr float kSamePlace = 0.001F;
  const bool has_same_name = earlier.tag.name == later.tag.name;
  if (!later.is_face) return has_same_name && distance(earlier.tag.box.centre(), later.tag.box.centre()) < kSamePlace;
  if (!later.has_others_name()) return lie_on_one_face(earlier, later);
  return earlier.has_others_name() && (has_same_name || lie_on_one_face(earlier, later));
}

/// Adds what a list knows beyond the earlier ones.
void merge_list(std::vector<Region>& merged, std::vector<Region> list, size_t number) {
  std::erase_if(list, [&](const Region& region) {
    return std::ranges::any_of(merged, [&](const Region& earlier) { return makes_needless(earlier, region); });
  });
  for (Region& region : list) {
    region.tag.list = number;
    merged.push_back(std::move(region));
  }
}

}  // namespace

std::vector<Region> PhotoRegions::merged() {
  std::vector<Region> regions, copies;
  size_t lists = 0;
  for (const XmpSource& source : sources_) {
    const bool is_named = std::ranges::any_of(regions, &Region::has_others_name);
    if ((source.kind == XmpSource::Kind::anothers && is_named) || !suits(source)) continue;
    std::vector<Region> originals;
    for (Region& region : listed_in(source)) (region.is_copy ? copies : originals).push_back(std::move(region));
    merge_list(regions, std::move(originals), lists++);
    if (!source.packet.has(copy_note(kMicrosoftsRegions))) merge_list(regions, microsofts_in(source), lists++);
  }
  merge_list(regions, std::move(copies), lists);
  return regions;
}

bool PhotoRegions::suits(const XmpSource& source) {
  const auto [shorter, longer] =
      std::minmax({number_in(source.packet.text(kDimensions + "w")), number_in(source.packet.text(kDimensions + "h"))});
  const bool is_anothers = source.kind == XmpSource::Kind::anothers;
  if (shorter <= 0) return !is_anothers;
  const auto [own_shorter, own_longer] = std::minmax({stored_size().first, stored_size().second});
  const float scale = shorter / static_cast<float>(own_shorter);
  const auto is_one = [](float ratio) { return std::abs(ratio - 1) <= kSameShapeTolerance; };
  // A crop may keep its raw file's shape, but not its size.
  return is_one(longer / static_cast<float>(own_longer) / scale) && (!is_anothers || is_one(scale));
}

std::vector<Region> PhotoRegions::listed_in(const XmpSource& source) {
  const XmpPacket& packet = source.packet;
  std::vector<Region> regions;
  for (std::string path; packet.has(path = fmt::format("{}[{}]", kRegionList, regions.size() + 1));) {
    const auto share = [&](const char* field, const char* side) {
      const bool in_pixels = packet.text(path + "/mwg-rs:Area/stArea:unit") == "pixel";
      return number_in(packet.text(path + "/mwg-rs:Area/stArea:" + field)) /
             (in_pixels ? std::max(number_in(packet.text(kDimensions + side)), 1.0F) : 1);
    };
    const Box box = Box::around({share("x", "w"), share("y", "h")}, share("w", "w"), share("h", "h"));
    const std::string name = packet.text(path + "/mwg-rs:Name"), type = packet.text(path + "/mwg-rs:Type");
    const auto is_marked = [&](std::string_view mark) {
      return packet.text(path + "/mwg-rs:Description") == std::string(mark) + name;
    };
    regions.push_back({.packet = &packet,
                       .path = path,
                       .tag = tag_at(name, box, source),
                       .is_face = (type == "Face" || type.empty()) && is_usable(box),
                       .ours = is_marked(kOurRegion) ? kOurRegion
                               : is_marked(kOurName) ? kOurName
                                                     : "",
                       .is_copy = packet.text(path + kCopiedName) == "=" + name});
  }
  return regions;
}

std::vector<Region> PhotoRegions::microsofts_in(const XmpSource& source) {
  std::vector<Region> regions;
  std::string path;
  for (size_t number = 1; source.packet.has(path = fmt::format("{}/MPRI:Regions[{}]", kMicrosoftsRegions, number));
       ++number) {
    const std::string rectangle = source.packet.text(path + "/MPReg:Rectangle");
    std::string_view rest = rectangle;
    const Box box{take_number(rest), take_number(rest), take_number(rest), take_number(rest)};
    if (is_usable(box))
      regions.push_back({.tag = tag_at(source.packet.text(path + "/MPReg:PersonDisplayName"), box, source)});
  }
  return regions;
}

FaceTag PhotoRegions::tag_at(const std::string& name, const Box& stated, const XmpSource& source) {
  // A sidecar's orientation is the one at which its writer saw the photo.
  const float tag = source.kind == XmpSource::Kind::photo ? 0 : number_in(source.packet.text(kXmpOrientation));
  const Orientation seen = tag >= 1 ? Orientation::from_tag(static_cast<uint32_t>(tag)) : turn();
  // The writer meant the picture as it showed it, or as we do, or the photo's pixels have been turned upright since.
  return {is_placeholder(name) ? "" : name,
          turned(stated, turn()),
          {turned(turned_back(stated, seen), turn()), turned(stated, seen), stated}};
}

Orientation PhotoRegions::turn() {
  if (!turn_) turn_ = photo_turn(photo_);
  return *turn_;
}

std::pair<int, int> PhotoRegions::stored_size() {
  if (!size_) size_ = photo_size(photo_);
  const auto [width, height] = *size_;
  return turn().transpose ? std::pair(height, width) : std::pair(width, height);
}

Box PhotoRegions::as_stored(const Box& upright) { return turned_back(upright, turn()); }

}  // namespace l1face
