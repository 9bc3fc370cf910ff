// Who is where in an index, at one moment. It never changes once it is made, so any thread may read it.
#pragma once

#include "engine/archive/questions/census.h"
#include "engine/archive/questions/file_list.h"

namespace l1face {

struct PeopleList {
  PeopleList() = default;
  explicit PeopleList(std::vector<PersonCard> people);

  /// Null if there is no such person.
  const PersonCard* find(int64_t id) const {
    const auto found = places.find(id);
    return found != places.end() ? &cards[found->second] : nullptr;
  }

  std::vector<PersonCard> cards;  ///< By name.
  std::vector<std::string> folded_names;
  std::unordered_map<int64_t, size_t> places;
};

/// What an Overview is made from. Copies share all that is large.
struct OverviewParts {
  std::shared_ptr<const PeopleList> people = std::make_shared<PeopleList>();
  std::shared_ptr<const FileList> files = std::make_shared<FileList>();
  std::vector<std::shared_ptr<const FileFaces>> faces;  ///< By place.
  Names names;
  std::vector<Cover> covers;
  int64_t revision = 0;
  CollectionStatus::State state = CollectionStatus::State::loading;
};

class Overview : public OverviewParts {
 public:
  Overview() = default;
  explicit Overview(OverviewParts parts);

  std::optional<Who> who_is(const KeptFace& face) const { return names.who_is(face); }
  bool has(Who who) const { return census_.find(who) != nullptr; }
  bool is_hidden(Who who) const;

  /// These throw Errc::not_found.
  const Census::Tally& tally(Who who) const;
  Profile profile(Who who) const;
  size_t place_of(int64_t file) const;

  /// The most seen first.
  std::span<const Who> shelf(Shelf which) const { return shelves_.at(static_cast<size_t>(which)); }
  size_t face_count() const { return face_count_; }
  /// Those that have neither a name nor a group yet, the latest first.
  std::span<const PlacedFace> new_faces() const { return new_faces_; }

  std::vector<PlacedFace> faces_of(Who who) const;
  /// Empty if it is not shown.
  std::optional<PlacedFace> find_face(int64_t file, int64_t id) const;

 private:
  Census census_;  ///< Everyone enrolled, by name, and then the strangers.
  std::array<std::vector<Who>, 5> shelves_;
  std::unordered_map<int64_t, int64_t> chosen_covers_;  ///< Tracks, by person.
  std::vector<PlacedFace> new_faces_;
  size_t face_count_ = 0;
};

}  // namespace l1face
