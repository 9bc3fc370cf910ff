#include "engine/archive/questions/open_tags.h"

#include "engine/gallery/folded_text.h"
#include "engine/gallery/people_table.h"

namespace l1face {
namespace {

constexpr size_t kSamplesAName = 4;
/// A tag may frame the whole head, or only the middle of the face. This share of the smaller is in the other.
constexpr float kTaggedShare = 0.5F;

struct TagOwner {
  std::string name;
  int64_t person = Index::kNoId;
  bool is_barred = false;  ///< Someone of that name was forgotten, or nobody may have it.
};

TagOwner owner_of_tag(WatchedGallery& gallery, const std::string& name) {
  if (const std::optional<Person> known = gallery.find(name)) return {known->name, known->id};
  TagOwner owner{name, Index::kNoId, is_strangers_label(name)};
  gallery.read([&](const GalleryDatabase& file) { owner.is_barred |= file.was_forgotten(name); });
  return owner;
}

bool lies_on(const Box& box, std::string_view places) {
  return std::ranges::any_of(frames_in(places), [&](const StoredFrame& frame) {
    return std::ranges::any_of(frame.boxes, [&](const StoredBox& place) {
      return intersection(box, place.box).area() > kTaggedShare * std::min(box.area(), place.box.area());
    });
  });
}

}  // namespace

// What was said of a place holds, also where this scan has no face.
std::vector<OpenTags::Fitted> OpenTags::fit(const PhotoTags& tags, const StoredScan& scan, ScanIndex& index) {
  const sqlite::Transaction snapshot = index.snapshot();
  std::vector<StoredBox> found;
  index.frames(scan.id)([&](const StoredFrame& frame) { found = frame.boxes; });
  std::erase_if(found, [](const StoredBox& box) { return box.is_guess; });
  std::vector<Box> shares(found.size());
  std::ranges::transform(found, shares.begin(),
                         [&](const StoredBox& it) { return in_shares(it.box, tags.width, tags.height); });
  const std::vector<TrackRecord> tracks = index.ungrouped_tracks(scan.id);
  const std::vector<PlacedDecision> decisions = index.decisions().in(scan.picture);
  const auto across = static_cast<float>(tags.width), down = static_cast<float>(tags.height);

  std::vector<Fitted> fitted;
  for (auto tag = tags.tags.begin(); const auto& [share, face] : fit_tags(tags.tags, shares)) {
    Fitted one{(tag++)->name,
               intersection({share.x * across, share.y * down, share.width * across, share.height * down},
                            {0, 0, across, down})};
    if (face) {
      const auto track = std::ranges::find(tracks, found[*face].track, &TrackRecord::number);
      if (track == tracks.end()) continue;  // Erased.
      one = {one.name, found[*face].box, track->id, track->decisions};
    } else {
      for (const PlacedDecision& decision : decisions) {
        if (lies_on(one.box, decision.boxes)) one.decisions.push_back(decision);
      }
    }
    const bool is_erased = std::ranges::count(one.decisions, Decision::Kind::is_erased, &Decision::kind) > 0;
    if (!is_erased && std::min(one.box.width, one.box.height) >= kLeastDrawnSide) fitted.push_back(std::move(one));
  }
  return fitted;
}

std::vector<TaggedFace> OpenTags::find(const Overview& overview, const TagsByPicture& tags, ScanIndex& index,
                                       const TagChoice& choice) {
  const std::lock_guard lock(mutex_);
  std::erase_if(photos_, [&](const auto& entry) { return !tags.contains(entry.first); });
  const std::string wanted = caseless(choice.name);
  const Roster& roster = *overview.names.roster;
  std::unordered_map<std::string, TagOwner> owners;
  std::vector<TaggedFace> open;
  const size_t first = choice.file ? overview.place_of(*choice.file) : 0;
  for (size_t place = first; place < (choice.file ? first + 1 : overview.faces.size()); ++place) {
    const StoredScan& scan = overview.files->entries[place].scan;
    const auto tagged = tags.find(scan.picture);
    if (tagged == tags.end()) continue;
    Photo& photo = photos_[scan.picture];
    if (photo.tags != tagged->second || photo.faces != overview.faces[place])
      photo = {tagged->second, overview.faces[place], fit(*tagged->second, scan, index)};

    for (const auto& [name, box, track, decisions] : photo.fitted) {
      const std::string key = caseless(name);
      if (!wanted.empty() && key != wanted) continue;
      if (!owners.contains(key)) owners.emplace(key, owner_of_tag(gallery_, name));
      const auto& [spelling, person, is_barred] = owners.at(key);
      const Rulings said = rulings_on({}, decisions, [&](int64_t id) { return roster.owner_of(id); });
      const std::optional<PlacedFace> face = overview.find_face(scan.id, track);
      const int64_t group = face ? (*face)->group : 0;
      // A name that nobody has may be what the one who was rejected was called then.
      const bool is_rejected = person == Index::kNoId
                                   ? !said.rejected.empty() || !overview.names.groups.ruled_out(group).empty()
                                   : said.rejected.contains(person) || overview.names.groups.rules_out(group, person);
      const int64_t named = overview.names.groups.person_of(group);
      const bool is_another =
          named != Index::kNoId && named != person && overview.who_is(*face.value().face) == Who{false, named};
      if (!is_barred && !is_rejected && !is_another && !said.is_no_face && said.confirmed == Index::kNoId)
        open.push_back({spelling, scan.id, face ? track : 0, box});
    }
  }
  return open;
}

std::vector<TaggedName> names_among(std::span<const TaggedFace> faces) {
  std::map<std::string, TaggedName> by_name;
  for (const TaggedFace& tag : faces) {
    TaggedName& name = by_name.try_emplace(tag.name, TaggedName{tag.name}).first->second;
    ++name.faces;
    if (tag.face != 0 && name.samples.size() < kSamplesAName) name.samples.push_back(tag.face);
  }
  std::vector<TaggedName> names;
  names.reserve(by_name.size());
  for (auto& [spelling, name] : by_name) names.push_back(std::move(name));
  std::ranges::sort(names,
                    [](const auto& a, const auto& b) { return std::tie(b.faces, a.name) < std::tie(a.faces, b.name); });
  return names;
}

}  // namespace l1face
