// The layouts are those of ISO/IEC 14496-12 and 23008-12.
#include "engine/media/photo/heif_boxes.h"

#include <algorithm>
#include <map>
#include <vector>

namespace l1face {
namespace {

constexpr size_t kBoxHeader = 8;

/// Takes big-endian fields from the front. Past the end, they are 0.
struct Fields {
  std::string_view rest;

  std::string_view take(size_t size) {
    const std::string_view bytes = rest.substr(0, size);
    rest.remove_prefix(bytes.size());
    return bytes;
  }
  uint64_t number(size_t size) {
    uint64_t value = 0;
    for (const char byte : take(size)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }
  /// Takes a box's version and flags, and gives the size of an item's id in that box.
  size_t id_size() { return number(4) >> 24 == 0 ? 2 : 4; }
};

struct HeifBox {
  std::string_view type;
  Fields content;
};

std::vector<HeifBox> boxes_in(Fields parent) {
  std::vector<HeifBox> boxes;
  while (parent.rest.size() >= kBoxHeader) {
    const uint64_t size = parent.number(4);
    const std::string_view type = parent.take(4);
    // 0, for a box that runs to the end, wraps round to more than there is.
    boxes.push_back({type, {parent.take(size == 1 ? parent.number(8) - 2 * kBoxHeader : size - kBoxHeader)}});
  }
  return boxes;
}

Fields box_in(Fields parent, std::string_view type) {
  const std::vector<HeifBox> boxes = boxes_in(parent);
  const auto box = std::ranges::find(boxes, type, &HeifBox::type);
  return box == boxes.end() ? Fields{} : box->content;
}

std::string box_bytes(std::string_view type, std::string_view content) {
  std::string box;
  for (const int shift : {24, 16, 8, 0}) box += static_cast<char>((kBoxHeader + content.size()) >> shift);
  return box.append(type).append(content);
}

Fields meta_box(std::string_view file) {
  Fields meta = box_in({file}, "meta");
  meta.take(4);
  return meta;
}

uint64_t primary_id(Fields meta) {
  Fields primary = box_in(meta, "pitm");
  return primary.number(primary.id_size());
}

/// In the order in which they apply.
std::vector<HeifBox> properties_of(uint64_t picture, Fields meta) {
  const std::vector<HeifBox> all = boxes_in(box_in(box_in(meta, "iprp"), "ipco"));
  Fields links = box_in(box_in(meta, "iprp"), "ipma");
  const size_t link_size = 1 + (Fields(links).number(4) & 1), id_size = links.id_size();
  const uint64_t number_mask = link_size == 1 ? 0x7F : 0x7FFF;
  std::vector<HeifBox> own;
  for (links.take(4); !links.rest.empty();) {
    const uint64_t item = links.number(id_size);
    for (uint64_t count = links.number(1); count > 0; --count) {
      const uint64_t number = links.number(link_size) & number_mask;
      if (item == picture && number >= 1 && number <= all.size()) own.push_back(all[number - 1]);
    }
  }
  return own;
}

/// Itself, if it is no grid.
uint64_t first_tile_of(uint64_t picture, Fields meta) {
  Fields references = box_in(meta, "iref");
  const size_t id_size = references.id_size();
  for (auto [type, content] : boxes_in(references)) {
    if (type == "dimg" && content.number(id_size) == picture && content.number(2) > 0) return content.number(id_size);
  }
  return picture;
}

}  // namespace

Orientation heif_own_turn(std::string_view file) {
  Orientation turn;
  const Fields meta = meta_box(file);
  for (auto [type, content] : properties_of(primary_id(meta), meta)) {
    const uint64_t value = content.number(1);
    if (type == "imir") ((value & 1) != 0 ? turn.mirror_x : turn.mirror_y) ^= true;
    for (uint64_t quarters = type == "irot" ? value & 3 : 0; quarters > 0; --quarters)  // Anticlockwise.
      turn = {.transpose = !turn.transpose, .mirror_x = turn.mirror_y, .mirror_y = !turn.mirror_x};
  }
  return turn;
}

PhotoColour heif_colour_codes(std::string_view file) {
  const Fields meta = meta_box(file);
  const uint64_t primary = primary_id(meta);
  for (const uint64_t picture : {primary, first_tile_of(primary, meta)}) {
    for (auto [type, content] : properties_of(picture, meta)) {
      if (type == "colr" && content.take(4) == "nclx")
        return {.primaries = static_cast<int>(content.number(2)), .transfer = static_cast<int>(content.number(2))};
    }
  }
  return {};
}

std::string with_simple_references(std::string_view file) {
  const Fields meta = meta_box(file);
  const std::string_view pitm = box_in(meta, "pitm").rest, iref = box_in(meta, "iref").rest;
  Fields references{iref};
  const size_t id_size = references.id_size();
  const uint64_t primary = primary_id(meta);
  std::string simple(iref.substr(0, 4));
  for (auto [type, content] : boxes_in(references)) {
    if (type != "auxl" && type != "cdsc") simple += box_bytes(type, content.rest);
    if (type != "cdsc") continue;
    const std::string item(content.take(id_size));
    content.take(2);
    while (content.rest.size() >= id_size) {
      const std::string_view picture = content.take(id_size);
      if (Fields{picture}.number(id_size) != primary) continue;
      simple += box_bytes(type, item + std::string("\0\1", 2).append(picture));
      break;
    }
  }
  std::string copy(file);
  if (pitm.empty() || simple.size() >= iref.size()) return copy;
  // The pictures are found by their place in the file, so another box takes up the bytes that were saved.
  const std::map<std::ptrdiff_t, std::pair<size_t, std::string>, std::greater<>> changes{
      {iref.data() - file.data(), {iref.size(), box_bytes("iref", simple)}},
      {pitm.data() - file.data(),
       {pitm.size(), box_bytes("pitm", std::string(pitm).append(iref.size() - simple.size(), '\0'))}}};
  for (const auto& [at, change] : changes) copy.replace(at - kBoxHeader, kBoxHeader + change.first, change.second);
  return copy;
}

}  // namespace l1face
