#include "engine/archive/questions/overview.h"

#include "engine/gallery/folded_text.h"

namespace l1face {

PeopleList::PeopleList(std::vector<PersonCard> people) : cards(std::move(people)) {
  for (const PersonCard& card : cards) {
    places[card.id] = folded_names.size();
    folded_names.push_back(folded(card.name));
  }
}

Overview::Overview(OverviewParts parts) : OverviewParts(std::move(parts)) {
  for (const PersonCard& card : people->cards) census_.meet({false, card.id});
  for (size_t place = 0; place < faces.size(); ++place) {
    for (const Row& row : rows_in(*faces[place], [&](const KeptFace& face) { return who_is(face); })) {
      census_.count(row, place);
      face_count_ += row.faces;
    }
    for (const KeptFace& face : faces[place]->faces) {
      if (face.awaits_group() && !who_is(face)) new_faces_.push_back({place, &face});
    }
  }
  std::ranges::reverse(new_faces_);
  const auto put_on = [&](Shelf which, Who who) { shelves_.at(static_cast<size_t>(which)).push_back(who); };
  for (const size_t met : census_.ranking()) {
    const Who who = census_.tallies()[met].who;
    const Shelf which = is_hidden(who) ? Shelf::hidden : who.is_stranger ? Shelf::strangers : Shelf::people;
    put_on(which, who);
    if (which == Shelf::strangers) put_on(census_.tallies()[met].faces > 1 ? Shelf::seen_again : Shelf::seen_once, who);
  }
  for (const auto& [lasting_id, scan, track] : covers) {
    const Who person{false, names.roster->owner_of(lasting_id)};
    if (const std::optional<PlacedFace> face = find_face(scan, track); face && who_is(*face->face) == person)
      chosen_covers_[person.id] = track;
  }
}

bool Overview::is_hidden(Who who) const {
  if (who.is_stranger) return names.groups.is_hidden(who.id);
  const PersonCard* card = people->find(who.id);
  return card != nullptr && card->is_hidden;
}

const Census::Tally& Overview::tally(Who who) const {
  if (const Census::Tally* found = census_.find(who)) return *found;
  throw no_such_subject(who);
}

Profile Overview::profile(Who who) const {
  Profile profile = tally(who).profile(names);
  if (const PersonCard* card = who.is_stranger ? nullptr : people->find(who.id))
    std::tie(profile.name, profile.is_hidden, profile.portrait) = std::tie(card->name, card->is_hidden, card->portrait);
  if (!who.is_stranger && chosen_covers_.contains(who.id)) profile.best_track = chosen_covers_.at(who.id);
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

}  // namespace l1face
