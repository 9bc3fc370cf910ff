// A Collection's work with places in a picture: drawn faces, splits, face tags and masks. Files are read before the
// turn is taken, so other changes need not wait for that.
#include <l1face/archive.h>

#include "engine/api/collection_state.h"
#include "engine/archive/questions/browse.h"
#include "engine/archive/reading/drawing.h"
#include "engine/archive/reading/recorder.h"

namespace l1face {
namespace {

constexpr ScanSettings kForHiding{.for_hiding = true};

ListedFile listed_file(const Overview& overview, int64_t file) {
  return overview.files->entries[overview.place_of(file)];
}

}  // namespace

int64_t Collection::file_at(const std::filesystem::path& path) const {
  int64_t picture = 0;
  state_->reader.read([&](ScanIndex& index) { picture = scans_at(index, path).front().picture; });
  const auto overview = state_->mirror.overview();
  const auto& files = overview->files->entries;
  const auto found = std::ranges::find(files, picture, [](const FileEntry& it) { return it.scan.picture; });
  if (found == files.end()) throw Error(Errc::not_found, path, "is not in the index");
  return found->scan.id;
}

Change Collection::add_face(int64_t file, const Box& box, double time, std::optional<std::string_view> name) {
  const ListedFile listed = listed_file(*state_->mirror.overview(), file);
  path_of(file);  // Throws if it has changed.
  Stills& stills = state_->setup.stills;
  const DrawnFace face = listed.scan.summary.is_photo ? faces_drawn_on_photo(stills, listed, {&box, 1}).front()
                                                      : face_drawn_on_video(stills, listed, time, box);
  return state_->make([&](Editor& editor) { return editor.add_face(file, face, name); });
}

Change Collection::split(int64_t face, double time) {
  int64_t file = 0;
  TrackRecord track;
  std::string places;
  state_->reader.read([&](ScanIndex& index) {
    file = index.scan_of(face).value_or(0);
    for (TrackRecord& other : index.ungrouped_tracks(file)) {
      if (other.id == face) track = std::move(other);
    }
    places = places_of(index.frames(file), [&](int64_t number) { return number == track.number; })[track.number];
  });
  const auto overview = state_->mirror.overview();
  if (!overview->find_face(file, face)) throw Error(Errc::not_found, "there is no face " + std::to_string(face));
  path_of(file);
  const DrawnFace part = part_split_off(state_->setup.stills, listed_file(*overview, file), places, track.vector, time);
  return state_->make([&](Editor& editor) { return editor.split(face, part); });
}

void Collection::read_tags() const { state_->tags.read_all(state_->mirror.overview()->files); }

std::vector<TaggedFace> Collection::tags(const TagChoice& choice) const {
  const auto overview = state_->mirror.overview();
  const auto read = state_->tags.tags();
  std::vector<TaggedFace> open;
  state_->reader.read([&](ScanIndex& index) { open = state_->open_tags.find(*overview, *read, index, choice); });
  return open;
}

Listing<TaggedName> Collection::tagged_names(const Page& page) const {
  return listing_of(names_among(tags()), page, [](const TaggedName& name) { return name; });
}

Change Collection::accept_tags(const TagChoice& choice) {
  std::map<int64_t, std::vector<Box>> missed;
  for (const TaggedFace& tag : tags(choice)) {
    if (tag.face == 0) missed[tag.file].push_back(tag.box);
  }
  const auto key_of = [](int64_t file, const Box& box) { return std::tuple(file, box.x, box.y); };
  std::map<decltype(key_of(0, {})), DrawnFace> drawn;
  std::vector<std::string> warnings;
  for (const auto& [file, boxes] : missed) {
    try {
      path_of(file);
      const ListedFile photo = listed_file(*state_->mirror.overview(), file);
      for (size_t i = 0; DrawnFace & face : faces_drawn_on_photo(state_->setup.stills, photo, boxes))
        drawn.emplace(key_of(file, boxes[i++]), std::move(face));
    } catch (const Error& error) {
      warnings.emplace_back(error.what());
    }
  }
  Change made = state_->make([&](Editor& editor) {
    std::map<std::string, AcceptedTags> by_name;
    for (const TaggedFace& tag : tags(choice)) {  // Something may have been said of some meanwhile.
      if (tag.face != 0) {
        by_name[tag.name].faces.push_back(tag.face);
      } else if (const auto found = drawn.find(key_of(tag.file, tag.box)); found != drawn.end()) {
        by_name[tag.name].missed.push_back(found->second);
      }
    }
    if (by_name.empty())
      throw Error(Errc::not_found, warnings.empty() ? "there is no such tag to accept" : warnings.front());
    return editor.accept_tags(by_name);
  });
  made.warnings.insert(made.warnings.end(), warnings.begin(), warnings.end());
  return made;
}

void Collection::scan_for_hiding(int64_t file, const ProgressSink& progress) {
  const AddResult added = Archive(state_->setup.index, state_->gallery, state_->setup.naming)
                              .add({path_of(file)}, {.settings = kForHiding, .progress = progress});
  if (!added.failures.empty()) throw Error(added.failures.front());
  wait();
}

const MaskPlan* Collection::State::masks(int64_t file, std::span<const Who> kept) {
  const auto overview = mirror.overview();
  const int64_t picture = listed_file(*overview, file).scan.picture;
  Catalogue* catalogue = mirror.fresh_catalogue();
  const std::vector<StoredScan> scans = catalogue ? catalogue->index().scans_of(picture) : std::vector<StoredScan>();
  const auto scan = std::ranges::find(scans, text_of(kForHiding), &StoredScan::settings);
  if (scan == scans.end() || scan->scanner != scanner_of(setup.stills.models())) return nullptr;
  Selection wanted{{kept.begin(), kept.end()}};
  if (kept.empty()) {
    wanted.subjects = {overview->shelf(Shelf::people).begin(), overview->shelf(Shelf::people).end()};
    wanted.subjects.insert({true, 0});  // Or it might be empty, and mean everyone.
  }
  if (auto key = std::tuple(scan->id, overview->revision, wanted.subjects); key != last_masks.first)
    last_masks = {std::move(key), Replay(*catalogue, *scan, wanted).plan()};
  return &last_masks.second;
}

std::optional<std::vector<MaskedFrame>> Collection::masks(int64_t file, double from, double to,
                                                          std::span<const Who> kept) const {
  const auto turn = state_->mirror.turn();
  const MaskPlan* plan = state_->masks(file, kept);
  return plan != nullptr ? std::optional(plan->frames_between(from, to)) : std::nullopt;
}

Change Collection::add_mask(int64_t file, const Box& area, double from, double to) {
  if (const bool is_sound = std::isfinite(area.right() + area.bottom()) && area.width > 0 && area.height > 0; !is_sound)
    throw Error(Errc::invalid_argument, "an area needs a width and a height");
  if (const bool is_range = from >= 0 && to >= from && from < kWholeFile.to; !is_range)
    throw Error(Errc::invalid_argument, "an area must be hidden from 0 seconds or later, and not end before that");
  PlacedDecision decision{{Decision::Kind::is_masked, 0, {from, std::min(to, kWholeFile.to)}}};
  pack_frame({0, from, {{1, area}}}, decision.boxes);
  const int64_t picture = listed_file(*state_->mirror.overview(), file).scan.picture;
  return state_->make([&](Editor& editor) { return editor.say_of_places(picture, {decision}, "Hid an area"); });
}

Change Collection::remove_mask(int64_t file, Point point, double time, std::span<const Who> kept) {
  const int64_t picture = listed_file(*state_->mirror.overview(), file).scan.picture;
  return state_->make([&](Editor& editor) {
    const MaskPlan* plan = state_->masks(file, kept);
    std::vector<PlacedDecision> decisions;
    for (std::string& places : plan != nullptr ? plan->places_at(point, time) : std::vector<std::string>())
      decisions.push_back({{Decision::Kind::is_unmasked}, std::move(places)});
    if (decisions.empty()) throw Error(Errc::not_found, "nothing is hidden there");
    return editor.say_of_places(picture, decisions, "Uncovered an area");
  });
}

}  // namespace l1face
