#include "engine/tags/face_tags.h"

#include <algorithm>
#include <map>

#include "engine/tags/face_regions.h"

namespace l1face {
namespace {

/// Gives each of `boxes` a face that is not `taken`, the closest pairs first.
std::vector<TagFit> pair_with_faces(std::vector<TagFit> boxes, std::span<const Box> faces, std::vector<bool> taken) {
  std::multimap<float, std::pair<size_t, size_t>, std::greater<>> pairs;
  for (size_t box = 0; box < boxes.size(); ++box) {
    for (size_t face = 0; face < faces.size(); ++face) {
      if (const float overlap = iou(boxes[box].box, faces[face]); overlap >= kSameFaceOverlap)
        pairs.insert({overlap, {box, face}});
    }
  }
  for (TagFit& box : boxes) box.face.reset();
  for (const auto& [overlap, pair] : pairs) {
    if (boxes[pair.first].face || taken[pair.second]) continue;
    boxes[pair.first].face = pair.second;
    taken[pair.second] = true;
  }
  return boxes;
}

/// For the tags of one list.
std::vector<TagFit> best_reading(std::span<const FaceTag* const> tags, std::span<const Box> faces) {
  const auto reading = [&](size_t number) {
    std::vector<TagFit> boxes;
    for (const FaceTag* tag : tags) boxes.push_back({number == 0 ? tag->box : tag->other_readings.at(number - 1)});
    return pair_with_faces(std::move(boxes), faces, std::vector<bool>(faces.size()));
  };
  const auto count = [](const std::vector<TagFit>& fits) {
    return std::ranges::count_if(fits, [](const TagFit& fit) { return fit.face.has_value(); });
  };
  std::vector<TagFit> standard = reading(0), best = standard;
  bool is_in_doubt = false;
  for (size_t number = 1; number <= tags.front()->other_readings.size(); ++number) {
    std::vector<TagFit> other = reading(number);
    if (count(other) > std::max(count(best), std::ssize(tags) / 2)) {
      best = std::move(other);
      is_in_doubt = false;
    } else if (count(other) == count(best) && !std::ranges::equal(other, best, {}, &TagFit::face, &TagFit::face)) {
      is_in_doubt = true;
    }
  }
  return is_in_doubt ? standard : best;
}

}  // namespace

std::vector<FaceTag> read_face_tags(const std::filesystem::path& photo) {
  std::vector<FaceTag> tags;
  for (Region& region : PhotoRegions(photo).merged()) {
    if (region.has_others_name()) tags.push_back(std::move(region.tag));
  }
  return tags;
}

std::vector<TagFit> fit_tags(std::span<const FaceTag> tags, std::span<const Box> faces) {
  std::map<size_t, std::vector<const FaceTag*>> lists;
  for (const FaceTag& tag : tags) lists[tag.list].push_back(&tag);
  std::vector<TagFit> fits(tags.size());
  std::vector<bool> taken(faces.size());
  for (const auto& [number, list] : lists) {
    const std::vector<TagFit> paired = pair_with_faces(best_reading(list, faces), faces, taken);
    for (size_t i = 0; i < list.size(); ++i) {
      fits[list[i] - tags.data()] = paired[i];
      if (const std::optional<size_t> face = paired[i].face) taken[*face] = true;
    }
  }
  return fits;
}

}  // namespace l1face
