#include "engine/archive/questions/browse.h"

#include <numeric>

#include "engine/archive/questions/rows.h"
#include "engine/gallery/folded_text.h"

namespace l1face {
namespace {

/// A crowd's video would otherwise bring thousands of lanes.
constexpr size_t kMostLanes = 200;
/// In a search, appearances that a lane of so many pixels could not tell apart share a segment.
constexpr double kLanePixels = 600;

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::optional<float> score_of(const Overview& overview, const KeptFace& face) {
  return overview.who_is(face) == Who{false, face.nearest.id} ? std::optional(face.nearest.score) : std::nullopt;
}

/// `who_is` gives nothing for a face that is left out. Without `times`, all of the file counts.
template <class WhoIs>
Timeline timeline_with(const Overview& overview, size_t place, WhoIs who_is, size_t most_lanes, double gap,
                       const std::optional<std::vector<Span>>& times = {}) {
  const std::vector<Row> rows = rows_in(*overview.faces[place], who_is, gap);
  std::map<Who, std::vector<Row>> lanes;
  for (const Row& row : times ? cut_to(rows, *times) : rows) lanes[row.who].push_back(row);
  std::set<std::tuple<bool, double, Who>> longest_first;
  for (const auto& [who, own] : lanes) {
    const auto add = [](double seconds, const Row& row) { return seconds + seconds_in(row); };
    longest_first.emplace(who.is_stranger, -std::accumulate(own.begin(), own.end(), 0.0, add), who);
  }
  const FileEntry& file = overview.files->entries[place];
  const ScanSummary& summary = file.scan.summary;
  Timeline timeline{file.scan.id, file.path, summary.is_photo, summary.duration, file.day, summary.damage};
  for (const auto& [is_stranger, seconds, who] : longest_first) {
    if (timeline.lanes.size() == most_lanes) break;
    Lane lane{overview.profile(who)};
    for (const Row& row : lanes[who]) lane.segments.push_back(row.segment(timeline.lanes.size()));
    timeline.lanes.push_back(std::move(lane));
  }
  timeline.more_lanes = lanes.size() - timeline.lanes.size();
  timeline.copies = file.copies;
  return timeline;
}

/// For each place, whether it shows those whom the search asks for.
std::vector<bool> places_showing(const Overview& overview, const std::set<Who>& subjects, bool needs_all) {
  std::vector<uint32_t> hits(overview.faces.size());
  for (const Who who : subjects) {
    for (const size_t place : overview.tally(who).places) ++hits[place];
  }
  std::vector<bool> shows(hits.size());
  const size_t needed = needs_all ? subjects.size() : std::min<size_t>(subjects.size(), 1);
  for (size_t place = 0; place < hits.size(); ++place) shows[place] = hits[place] >= needed;
  return shows;
}

}  // namespace

Listing<Profile> profiles_on(const Overview& overview, Shelf shelf, std::string_view text, const Page& page) {
  const auto profile = [&](Who who) { return overview.profile(who); };
  if (text.empty()) return listing_of(overview.shelf(shelf), page, profile);
  const std::string part = folded(text);
  // Whoever has a word that starts with it comes first, as completion wants.
  std::vector<Who> found;
  std::vector<Who> within;
  for (const Who who : overview.shelf(shelf)) {
    const PeopleList& people = *overview.people;
    if (!who.is_stranger && people.find(who.id) == nullptr) continue;
    const std::string label = who.is_stranger ? label_of({}, who.id) : people.folded_names[people.places.at(who.id)];
    if (holds(label, part)) (label.starts_with(part) || holds(label, ' ' + part) ? found : within).push_back(who);
  }
  found.insert(found.end(), within.begin(), within.end());
  return listing_of(found, page, profile);
}

Listing<FolderCount> folders_with(const Overview& overview, std::string_view text, const Page& page) {
  const std::string part = folded(text);
  std::vector<const FolderCount*> found;
  for (const FolderCount& folder : overview.files->folders) {
    if (part.empty() || holds(folded(folder.path.native()), part)) found.push_back(&folder);
  }
  return listing_of(found, page, [](const FolderCount* folder) { return *folder; });
}

SeenFace seen_face(const Overview& overview, const PlacedFace& face) {
  const FileEntry& file = overview.files->entries[face.place];
  return {face->id,
          file.scan.id,
          file.path,
          file.scan.summary.is_photo,
          overview.faces[face.place]->spans_of(*face.face).front().from,
          score_of(overview, *face.face),
          face->is_confirmed()};
}

Listing<SeenFace> least_sure_first(const Overview& overview, std::span<const PlacedFace> faces,
                                   const std::unordered_map<int64_t, float>& likeness, const Page& page) {
  // A person's face without a score is nearer to someone else. A stranger's was too clear to be looked at.
  const float without_score = likeness.empty() ? -2 : 2;
  const auto score = [&](const PlacedFace& face) {
    return likeness.contains(face->id) ? likeness.at(face->id) : score_of(overview, *face.face);
  };
  std::vector<std::tuple<bool, float, size_t>> order;
  order.reserve(faces.size());
  for (const PlacedFace& face : faces)
    order.emplace_back(face->is_confirmed(), score(face).value_or(without_score), order.size());
  std::ranges::sort(order);
  return listing_of(order, page, [&](const auto& rank) {
    const PlacedFace& face = faces[std::get<size_t>(rank)];
    SeenFace seen = seen_face(overview, face);
    seen.score = score(face);
    return seen;
  });
}

Listing<Timeline> search_in(const Overview& overview, const Search& search,
                            const std::optional<std::vector<PlacedFace>>& only, const Page& page) {
  const std::set<Who> subjects(search.subjects.begin(), search.subjects.end());
  const auto time_together = [&](size_t place) {
    return Selection{subjects}.shared_time(*overview.faces[place], overview.names);
  };
  const std::vector<bool> shows_subjects = places_showing(overview, subjects, search.needs_all || search.together);
  std::vector<bool> shows_face(shows_subjects.size(), !only);
  std::unordered_set<int64_t> matches;
  for (const PlacedFace& face : only.value_or(std::vector<PlacedFace>())) {
    shows_face[face.place] = true;
    matches.insert(face->id);
  }
  const std::string part = folded(search.path);
  std::vector<uint32_t> places;
  std::ranges::copy_if(overview.files->newest_first, std::back_inserter(places), [&](uint32_t place) {
    const FileEntry& file = overview.files->entries[place];
    return shows_subjects[place] && shows_face[place] && file.day >= search.first_day.value_or(file.day) &&
           file.day <= search.last_day.value_or(file.day) &&
           file.scan.summary.is_photo == search.is_photo.value_or(file.scan.summary.is_photo) &&
           holds(file.folded_paths, part) && (!search.together || !time_together(place).empty());
  });

  const bool wants_anyone = subjects.empty() && !only;
  const auto who_is = [&](const KeptFace& face) {
    const std::optional<Who> who = overview.who_is(face);
    const bool is_wanted =
        who && (wants_anyone ? !overview.is_hidden(*who) : subjects.contains(*who) || matches.contains(face.id));
    return is_wanted ? who : std::nullopt;
  };
  return listing_of(places, page, [&](uint32_t place) {
    const double pixel = overview.files->entries[place].scan.summary.duration / kLanePixels;
    return timeline_with(overview, place, who_is, wants_anyone ? search.most_lanes : kMostLanes,
                         std::max(kMaxGapSeconds, pixel),
                         search.together ? std::optional(time_together(place)) : std::nullopt);
  });
}

Timeline timeline_of(const Overview& overview, size_t place) {
  return timeline_with(
      overview, place, [&](const KeptFace& face) { return overview.who_is(face); }, kMostLanes, kMaxGapSeconds);
}

FramedFaces boxes_in(const Overview& overview, size_t place, const FrameSource& frames, Span wanted) {
  FramedFaces found;
  frames([&](const StoredFrame& stored) {
    if (stored.time < wanted.from || stored.time >= wanted.to) return;
    FramedFaces::Frame& frame = found.frames.emplace_back(FramedFaces::Frame{stored.time});
    for (const auto& [number, box, is_guess] : stored.boxes) {
      const KeptFace* face = is_guess ? nullptr : overview.faces[place]->at(number, stored.time);
      const std::optional<Who> who = face != nullptr ? overview.who_is(*face) : std::nullopt;
      if (!who) continue;
      frame.faces.push_back({face->id, *who, box});
      if (!found.subjects.contains(*who)) found.subjects.emplace(*who, overview.profile(*who));
    }
  });
  return found;
}

}  // namespace l1face
