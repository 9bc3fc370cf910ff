// A program that finds a sidecar may read nothing else, so ours holds copies of what the photo and its other sidecars
// say. Each copy of a region, a date or the orientation is marked, and yields to its origin until someone changes it.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "engine/core/files.h"
#include "engine/media/exif.h"
#include "engine/media/stated_day.h"
#include "engine/tags/face_regions.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

/// A region of the sidecar that is being written.
struct Entry {
  Region region;
  bool is_moved = false;    ///< Whether its area is written anew.
  bool is_renamed = false;  ///< The same for its name.

  /// digiKam stops at the first region without a name.
  int rank() const {
    if (!region.is_face) return region.tag.name.empty() ? 5 : 3;
    return region.tag.name.empty() ? 4 : !region.ours.empty() ? 2 : region.is_copy ? 1 : 0;
  }
};

class SidecarWriter {
 public:
  explicit SidecarWriter(const fs::path& photo) : photo_(photo), regions_(photo) {
    const XmpSource& first = regions_.sources().front();
    if (std::error_code ignored; first.file == sidecar_of(photo) && fs::file_size(first.file, ignored) > 0)
      own_ = &first;
  }

  /// Nothing if the sidecar can stay as it is.
  std::optional<std::string> updated(std::span<const FaceTag> faces, bool are_all) {
    const std::vector<Region> present = own_ == nullptr ? std::vector<Region>() : regions_.listed_in(*own_);
    const bool has_ours = std::ranges::any_of(present, [](const Region& it) { return !it.ours.empty() || it.is_copy; });
    const std::vector<Entry> entries = entries_for(faces, are_all);
    if (!has_ours && std::ranges::all_of(entries, [](const Entry& it) { return it.region.ours.empty(); }))
      return std::nullopt;
    const auto is_others = [](const Region& it) { return it.ours != kOurRegion && !it.is_copy; };
    if (std::ranges::any_of(present, is_others) && !regions_.suits(*own_))
      throw Error(Errc::bad_format, "has regions for a picture of another shape, and is left as it is; remove them");

    if (own_ != nullptr) packet_ = XmpPacket::from_sidecar(own_->file);
    const std::string before = packet_.serialised();
    if (own_ == nullptr) copy_metadata();
    follow_origins();
    write_regions(entries);
    std::string after = packet_.serialised();
    return after == before ? std::nullopt : std::optional(std::move(after));
  }

 private:
  bool is_own(const Region& region) const { return own_ != nullptr && region.packet == &own_->packet; }

  /// The regions that there are, with others' names placed on `faces`.
  std::vector<Entry> present_entries(std::span<const Box> faces, std::vector<bool>& is_named) {
    std::vector<Entry> entries;
    std::vector<FaceTag> named;
    for (Region& region : regions_.merged()) {
      if (region.has_others_name()) named.push_back(region.tag);
      entries.push_back({std::move(region)});
    }
    const std::vector<TagFit> fits = fit_tags(named, faces);
    auto fit = fits.begin();
    for (Entry& entry : entries) {
      entry.is_moved = !is_own(entry.region) && entry.region.is_face;
      if (!entry.region.has_others_name()) continue;
      entry.region.tag.box = fit->box;
      if (const std::optional<size_t> face = fit++->face) is_named[*face] = true;
    }
    return entries;
  }

  /// Another's name takes the place of our region, and a copy also takes that of a region without a name.
  bool replaces(const Region& named, const Region& open) const {
    return named.has_others_name() && (!is_own(named) || open.ours == kOurRegion) &&
           iou(named.tag.box, open.tag.box) >= kSameFaceOverlap;
  }

  /// In the order in which they are written.
  std::vector<Entry> entries_for(std::span<const FaceTag> faces, bool are_all) {
    std::vector<Box> boxes;
    for (const FaceTag& face : faces) boxes.push_back(intersection(face.box, {0, 0, 1, 1}));
    std::vector<bool> is_named(faces.size());
    std::vector<Entry> entries;
    const auto add = [&](Entry entry) {
      entry.region.is_copy = entry.region.ours.empty() && (entry.region.is_copy || !is_own(entry.region));
      entries.insert(std::ranges::upper_bound(entries, entry.rank(), {}, &Entry::rank), std::move(entry));
    };

    const std::vector<Entry> present = present_entries(boxes, is_named);
    std::vector<Entry> open;  // For a name of ours.
    std::vector<FaceTag> open_tags;
    for (const Entry& entry : present) {
      if (!entry.region.is_face || entry.region.has_others_name()) {
        add(entry);
      } else if (std::ranges::none_of(present, [&](const Entry& it) { return replaces(it.region, entry.region); })) {
        open.push_back(entry);
        open_tags.push_back({.box = entry.region.tag.box});
      }
    }
    const std::vector<TagFit> fits = fit_tags(open_tags, boxes);
    for (size_t i = 0; i < open.size(); ++i) {
      Entry& entry = open[i];
      if (const std::optional<size_t> face = fits[i].face; face && !is_named[*face] && !faces[*face].name.empty()) {
        is_named[*face] = true;
        rename(entry, faces[*face].name);
      } else if (!entry.region.ours.empty() && (are_all || !is_own(entry.region))) {
        if (entry.region.ours == kOurRegion) continue;
        rename(entry, "");
      }
      add(std::move(entry));
    }
    for (size_t i = 0; i < faces.size(); ++i) {
      if (!is_named[i] && !faces[i].name.empty())
        add({{.tag = {faces[i].name, boxes[i]}, .ours = kOurRegion}, true, true});
    }
    return entries;
  }

  static void rename(Entry& entry, const std::string& name) {
    entry.is_renamed = entry.region.tag.name != name;
    entry.region.tag.name = name;
    entry.region.ours = name.empty() ? "" : entry.region.ours.empty() ? kOurName : entry.region.ours;
  }

  void copy_metadata() {
    for (const XmpSource& source : std::views::reverse(regions_.sources())) {
      if (source.kind == XmpSource::Kind::anothers) continue;
      packet_.overlay(source.packet);
    }
    // Regions come one by one, and the others tell of the file that they came from.
    for (const char* property : {"mwg-rs:Regions", "xmpNote:HasExtendedXMP", "photoshop:SidecarForExtension"})
      packet_.erase(property);
    if (packet_.has(kMicrosoftsRegions)) packet_.set(copy_note(kMicrosoftsRegions), "True");
  }

  /// What the photo and its other sidecars say for a property that EXIF has too.
  std::string origin_of(const std::string& property, const std::string& in_exif) const {
    for (const XmpSource& source : regions_.sources()) {
      if (&source == own_ || source.kind == XmpSource::Kind::anothers) continue;
      std::string value = source.stated(property);
      if (source.kind == XmpSource::Kind::photo && !value.starts_with(in_exif)) return in_exif;
      if (!value.empty()) return value;
    }
    return {};
  }

  void follow(const std::string& property, const std::string& value) {
    const std::string note = copy_note(property);
    if (own_ != nullptr && (!packet_.has(note) || packet_.text(note) != packet_.text(property))) return;
    for (const std::string& path : {property, note}) value.empty() ? packet_.erase(path) : packet_.set(path, value);
  }

  void follow_origins() {
    const Exif exif = Exif::of_photo(photo_);
    follow(kXmpOrientation,
           origin_of(kXmpOrientation, exif.orientation() == 0 ? "" : std::to_string(exif.orientation())));
    std::string time = day_in(exif.time_taken()) ? exif.time_taken() : "";
    if (time.size() > 10) time.replace(4, 1, "-").replace(7, 1, "-").replace(10, 1, "T");
    for (const char* property : kXmpTimesTaken) follow(property, origin_of(property, time));
  }

  void write_regions(std::span<const Entry> entries) {
    packet_.erase(kRegionList);
    if (entries.empty()) return;
    if (own_ == nullptr || !packet_.has(kDimensions + "w") || !regions_.suits(*own_)) {
      packet_.set(kDimensions + "w", std::to_string(regions_.stored_size().first));
      packet_.set(kDimensions + "h", std::to_string(regions_.stored_size().second));
      packet_.set(kDimensions + "unit", "pixel");
    }
    for (size_t i = 0; i < entries.size(); ++i) {
      packet_.append(kRegionList);
      write_region(entries[i], fmt::format("{}[{}]", kRegionList, i + 1));
    }
  }

  void write_region(const Entry& entry, const std::string& path) {
    const Region& region = entry.region;
    const std::string name = path + "/mwg-rs:Name", description = path + "/mwg-rs:Description";
    if (region.packet != nullptr) {
      packet_.copy(*region.packet, region.path, path);
    } else {
      packet_.set(path + "/mwg-rs:Type", "Face");
    }
    if (entry.is_renamed || region.packet == nullptr) {
      const std::string old = packet_.text(description);
      const bool is_free = old.empty() || old.starts_with(kOurRegion) || old.starts_with(kOurName);
      region.tag.name.empty() ? packet_.erase(name) : packet_.set(name, region.tag.name);
      if (is_free && region.ours.empty()) packet_.erase(description);
      if (is_free && !region.ours.empty()) packet_.set(description, std::string(region.ours) + region.tag.name);
    }
    if (entry.is_moved) {
      const Box box = regions_.as_stored(region.tag.box);
      for (const auto& [field, share] :
           {std::pair{"x", box.centre().x}, {"y", box.centre().y}, {"w", box.width}, {"h", box.height}})
        packet_.set(path + "/mwg-rs:Area/stArea:" + field, fmt::format("{:.6f}", share));
      packet_.set(path + "/mwg-rs:Area/stArea:unit", "normalized");
    }
    if (region.is_copy) packet_.set(path + kCopiedName, "=" + packet_.text(name));
  }

  fs::path photo_;
  PhotoRegions regions_;
  const XmpSource* own_ = nullptr;  ///< The sidecar as it was, if there is one.
  XmpPacket packet_;
};

}  // namespace

void write_face_tags(const fs::path& photo, std::span<const FaceTag> faces, bool are_all) {
  require_face_tags();
  const fs::path sidecar = sidecar_of(photo);
  about_file(sidecar, [&] {
    const std::optional<std::string> bytes = SidecarWriter(photo).updated(faces, are_all);
    if (!bytes) return;
    // It says who is in the photo, so it is no more open than the photo is.
    std::error_code ignored;
    const fs::perms mode = fs::status(photo, ignored).permissions();
    AtomicFile output(sidecar, (static_cast<unsigned>(mode) & 0666) | 0600);
    output.write(*bytes);
    output.commit();
  });
}

}  // namespace l1face
