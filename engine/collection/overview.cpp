#include "engine/collection/overview.h"

#include "engine/gallery/folded_text.h"

namespace l1face {

FileFaces::FileFaces(std::span<const MatchedTrack> tracks) {
  faces.reserve(tracks.size());
  spans.reserve(tracks.size());
  for (const MatchedTrack& track : tracks) {
    faces.push_back({track.id,
                     track.is_named_by_group ? Index::kNoId : track.person,
                     track.group,
                     {track.nearest.id, track.nearest.score},
                     track.worth(),
                     track.traits.clarity,
                     static_cast<uint32_t>(track.number),
                     static_cast<uint32_t>(spans.size()),
                     static_cast<uint32_t>(track.spans.size()),
                     track.ruling});
    spans.insert(spans.end(), track.spans.begin(), track.spans.end());
  }
}

PeopleList::PeopleList(std::vector<PersonCard> people) : cards(std::move(people)) {
  for (const PersonCard& card : cards) {
    places[card.id] = folded_names.size();
    folded_names.push_back(folded(card.name));
  }
}

Overview::Overview(Contents contents) : Contents(std::move(contents)) {
  for (const PersonCard& card : people->cards) {
    places_[card.id] = tallies_.size();
    tallies_.push_back({.who = {false, card.id}, .is_recognisable = true});
  }
  for (size_t place = 0; place < faces.size(); ++place) count(place);
  fill_shelves();
}

// A face may have been matched before its person left the gallery.
std::optional<Who> Overview::who_is(const KeptFace& face) const {
  const auto is_enrolled = [&](int64_t person) { return person != Index::kNoId && people->find(person) != nullptr; };
  if (is_enrolled(face.person)) return Who{false, face.person};
  if (face.group <= 0) return std::nullopt;
  const int64_t named = face.ruling == MatchedTrack::Ruling::none ? notes.person_of(face.group) : Index::kNoId;
  return is_enrolled(named) ? Who{false, named} : Who{true, face.group};
}

void Overview::count(size_t place) {
  for (const KeptFace& face : faces[place]->faces) {
    const std::optional<Who> who = who_is(face);
    if (!who) continue;
    const auto [entry, is_new] = places_.try_emplace(key_of(*who), tallies_.size());
    if (is_new) tallies_.push_back({*who});
    Tally& tally = tallies_[entry->second];
    ++face_count_;
    ++tally.faces;
    for (const Span& span : faces[place]->spans_of(face)) {
      tally.seconds += span.to - span.from;
      tally.weight += seconds_in(span);
    }
    if (face.worth > tally.best_worth) std::tie(tally.best_face, tally.best_worth) = std::tie(face.id, face.worth);
    tally.is_recognisable |= face.is_comparable();
    if (tally.places.empty() || tally.places.back() != place) tally.places.push_back(place);
  }
}

void Overview::fill_shelves() {
  std::vector<std::tuple<bool, bool, double, int64_t, size_t>> order;
  order.reserve(tallies_.size());
  for (const Tally& tally : tallies_) {
    const auto [is_stranger, id] = tally.who;
    order.emplace_back(is_stranger, !tally.is_recognisable, -tally.weight, is_stranger ? id : 0, order.size());
  }
  std::ranges::sort(order);
  for (const auto& rank : order) {
    const Who who = tallies_[std::get<size_t>(rank)].who;
    const Shelf which = is_hidden(who) ? Shelf::hidden : who.is_stranger ? Shelf::strangers : Shelf::people;
    shelves_.at(static_cast<size_t>(which)).push_back(who);
  }
}

bool Overview::is_hidden(Who who) const {
  return who.is_stranger ? notes.is_hidden(who.id) : people->find(who.id)->is_hidden;
}

const Overview::Tally& Overview::tally(Who who) const {
  const auto found = places_.find(key_of(who));
  if (found != places_.end() && who.id > 0) return tallies_[found->second];
  throw Error(Errc::not_found, who.is_stranger ? "there is no " + label_of({}, who.id) : "there is no such person");
}

Profile Overview::profile(Who who) const {
  const Tally& seen = tally(who);
  Profile profile{who,          std::nullopt,   seen.faces,           seen.places.size(),
                  seen.seconds, is_hidden(who), seen.is_recognisable, seen.best_face};
  if (!who.is_stranger) {
    profile.name = people->find(who.id)->name;
    profile.portrait = people->find(who.id)->portrait;
  }
  return profile;
}

size_t Overview::place_of(int64_t file) const {
  const std::optional<size_t> place = files->place_of(file);
  if (!place) throw Error(Errc::not_found, "the index has no file " + std::to_string(file));
  return *place;
}

std::vector<PlacedFace> Overview::faces_of(Who who) const {
  std::vector<PlacedFace> found;
  for (const size_t place : tally(who).places) {
    for (const KeptFace& face : faces[place]->faces) {
      if (who_is(face) == who) found.push_back({place, &face});
    }
  }
  return found;
}

std::optional<PlacedFace> Overview::find_face(int64_t file, int64_t id) const {
  const std::optional<size_t> place = files->place_of(file);
  if (!place) return std::nullopt;
  for (const KeptFace& face : std::ranges::equal_range(faces[*place]->faces, id, {}, &KeptFace::id)) {
    if (who_is(face)) return PlacedFace{*place, &face};
  }
  return std::nullopt;
}

std::vector<PlacedFace> best_of(std::vector<PlacedFace> faces, size_t count) {
  std::ranges::sort(faces, {}, [](const PlacedFace& it) { return std::tuple(it.place, -it->worth, it->id); });
  std::vector<std::tuple<bool, size_t, float, size_t>> order;
  for (size_t i = 0, rank = 0; i < faces.size(); ++i) {
    rank = i > 0 && faces[i].place == faces[i - 1].place ? rank + 1 : 0;
    order.emplace_back(!faces[i]->is_comparable(), rank, -faces[i]->worth, i);
  }
  count = std::min(count, order.size());
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(count));
  std::vector<PlacedFace> best;
  for (const auto& rank : std::span(order).first(count)) best.push_back(faces[std::get<3>(rank)]);
  return best;
}

}  // namespace l1face
