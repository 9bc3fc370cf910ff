#include "engine/collection/browse.h"

#include "engine/archive/selection.h"
#include "engine/gallery/folded_text.h"

namespace l1face {
namespace {

/// A crowd's video would otherwise bring thousands of lanes.
constexpr size_t kMostLanes = 200;
/// In a search, appearances that a lane of so many pixels could not tell apart share a mark.
constexpr double kLanePixels = 600;

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::optional<float> score_of(const Overview& overview, const KeptFace& face) {
  return overview.who_is(face) == Who{false, face.nearest.id} ? std::optional(face.nearest.score) : std::nullopt;
}

std::vector<Lane::Mark> joined(std::vector<Lane::Mark> marks, double gap) {
  std::ranges::sort(marks, {}, [](const Lane::Mark& mark) { return std::pair(mark.from, mark.face); });
  std::vector<Lane::Mark> whole;
  for (const Lane::Mark& mark : marks) {
    if (whole.empty() || mark.from - whole.back().to > gap) whole.push_back(mark);
    whole.back().to = std::max(whole.back().to, mark.to);
  }
  return whole;
}

using FaceFilter = std::function<bool(const KeptFace&, Who)>;

Timeline timeline_with(const Overview& overview, size_t place, const FaceFilter& is_wanted, size_t most_lanes,
                       double gap) {
  struct Seen {
    double seconds = 0;
    std::vector<Lane::Mark> marks;
  };
  std::map<Who, Seen> seen;
  for (const KeptFace& face : overview.faces[place]->faces) {
    const std::optional<Who> who = overview.who_is(face);
    if (!who || !is_wanted(face, *who)) continue;
    for (const Span& span : overview.spans_of({place, &face})) {
      seen[*who].seconds += seconds_in(span);
      seen[*who].marks.push_back({span.from, span.to, face.id});
    }
  }
  std::vector<Who> order;
  order.reserve(seen.size());
  for (const auto& entry : seen) order.push_back(entry.first);
  std::ranges::sort(order, {}, [&](Who who) { return std::tuple(who.is_stranger, -seen[who].seconds, who.id); });

  const FileEntry& file = overview.files->entries[place];
  Timeline timeline{file.scan, file.path, file.summary.is_photo, file.summary.duration, file.day, file.summary.damage};
  for (const Who who : std::span(order).first(std::min(most_lanes, order.size())))
    timeline.lanes.push_back({overview.profile(who), joined(std::move(seen[who].marks), gap)});
  timeline.more_lanes = order.size() - timeline.lanes.size();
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

std::vector<Span> time_together(const Overview& overview, size_t place, const std::set<Who>& subjects) {
  std::map<Who, std::vector<Lane::Mark>> marks;
  for (const KeptFace& face : overview.faces[place]->faces) {
    const std::optional<Who> who = overview.who_is(face);
    if (!who || !subjects.contains(*who)) continue;
    for (const Span& span : overview.spans_of({place, &face})) marks[*who].push_back({span.from, span.to});
  }
  std::vector<std::vector<Span>> spans;
  for (const Who who : subjects) {
    spans.emplace_back();
    for (const Lane::Mark& mark : joined(marks[who], kMaxGapSeconds)) spans.back().push_back({mark.from, mark.to});
  }
  return shared_time(spans);
}

/// The part of the track that has this moment, or else its first. Null if it is not shown.
const KeptFace* face_at(const FileFaces& file, int64_t number, double time) {
  const auto parts = std::ranges::equal_range(file.faces, number, {}, &KeptFace::number);
  const auto has_moment = [&](const KeptFace& part) {
    return std::ranges::any_of(file.spans_of(part), [&](const Span& span) { return overlap(span, {time, time}); });
  };
  if (parts.empty()) return nullptr;
  const auto found = parts.size() == 1 ? parts.end() : std::ranges::find_if(parts, has_moment);
  return found != parts.end() ? &*found : &parts.front();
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
          file.scan,
          file.path,
          file.summary.is_photo,
          overview.spans_of(face).front().from,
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
           file.summary.is_photo == search.is_photo.value_or(file.summary.is_photo) && holds(file.folded_paths, part) &&
           (!search.together || !time_together(overview, place, subjects).empty());
  });

  const bool wants_anyone = subjects.empty() && !only;
  const FaceFilter is_wanted = [&](const KeptFace& face, Who who) {
    return wants_anyone ? !overview.is_hidden(who) : subjects.contains(who) || matches.contains(face.id);
  };
  return listing_of(places, page, [&](uint32_t place) {
    const double pixel = overview.files->entries[place].summary.duration / kLanePixels;
    Timeline timeline = timeline_with(overview, place, is_wanted, wants_anyone ? search.most_lanes : kMostLanes,
                                      std::max(kMaxGapSeconds, pixel));
    if (!search.together) return timeline;
    const std::vector<Span> shared = time_together(overview, place, subjects);
    for (Lane& lane : timeline.lanes) lane.marks = cut_to(lane.marks, shared);
    return timeline;
  });
}

Timeline timeline_of(const Overview& overview, size_t place) {
  return timeline_with(
      overview, place, [](const KeptFace& /*face*/, Who /*who*/) { return true; }, kMostLanes, kMaxGapSeconds);
}

FramedFaces boxes_in(const Overview& overview, size_t place, const FrameSource& frames, Span wanted) {
  FramedFaces found;
  frames([&](const StoredFrame& stored) {
    if (stored.time < wanted.from || stored.time >= wanted.to) return;
    FramedFaces::Frame& frame = found.frames.emplace_back(FramedFaces::Frame{stored.time});
    for (const auto& [number, box, is_guess] : stored.boxes) {
      const KeptFace* face = is_guess ? nullptr : face_at(*overview.faces[place], number, stored.time);
      const std::optional<Who> who = face != nullptr ? overview.who_is(*face) : std::nullopt;
      if (!who) continue;
      frame.faces.push_back({face->id, *who, box});
      if (!found.subjects.contains(*who)) found.subjects.emplace(*who, overview.profile(*who));
    }
  });
  return found;
}

}  // namespace l1face
