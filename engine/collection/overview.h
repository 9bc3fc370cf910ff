// Who is where in a collection, at one moment. It never changes once it is made, so any thread may read it.
#pragma once

#include "engine/archive/matched_tracks.h"
#include "engine/collection/file_list.h"

namespace l1face {

/// A MatchedTrack in less memory, and without the name of its group, which can then change at no cost.
struct KeptFace {
  int64_t id = 0;
  int64_t person = Index::kNoId;  ///< By its own evidence.
  int64_t group = 0;
  Match nearest;
  float worth = 0;
  float clarity = 1;
  uint32_t number = 0;
  uint32_t first_span = 0;
  uint32_t spans = 0;
  MatchedTrack::Ruling ruling = MatchedTrack::Ruling::none;

  bool is_confirmed() const { return ruling == MatchedTrack::Ruling::confirmed; }
  bool is_comparable() const { return clarity >= kComparableClarity; }
};

struct FileFaces {
  FileFaces() = default;
  explicit FileFaces(std::span<const MatchedTrack> tracks);

  std::span<const Span> spans_of(const KeptFace& face) const {
    return std::span(spans).subspan(face.first_span, face.spans);
  }

  std::vector<KeptFace> faces;  ///< By id, and so by number.
  std::vector<Span> spans;
};

/// It lasts as long as its Overview.
struct PlacedFace {
  size_t place = 0;
  const KeptFace* face = nullptr;

  const KeptFace* operator->() const { return face; }
};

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
struct Contents {
  std::shared_ptr<const PeopleList> people = std::make_shared<PeopleList>();
  std::shared_ptr<const FileList> files = std::make_shared<FileList>();
  std::vector<std::shared_ptr<const FileFaces>> faces;  ///< By place.
  GroupNotes notes;
  float threshold = 1;
  int64_t revision = 0;
  CollectionStatus::State state = CollectionStatus::State::loading;
};

class Overview : public Contents {
 public:
  struct Tally {
    Who who;
    size_t faces = 0;
    double seconds = 0;  ///< In videos.
    double weight = 0;   ///< The same, and one for each photo.
    int64_t best_face = 0;
    float best_worth = -1;
    bool is_recognisable = false;
    std::vector<uint32_t> places{};  ///< In order.
  };

  Overview() = default;
  explicit Overview(Contents contents);

  /// Empty for a stranger who has not been grouped yet.
  std::optional<Who> who_is(const KeptFace& face) const;
  bool has(Who who) const { return places_.contains(key_of(who)); }
  bool is_hidden(Who who) const;
  /// These throw Errc::not_found.
  const Tally& tally(Who who) const;
  Profile profile(Who who) const;
  size_t place_of(int64_t file) const;

  /// The most seen first.
  std::span<const Who> shelf(Shelf which) const { return shelves_.at(static_cast<size_t>(which)); }
  size_t face_count() const { return face_count_; }
  std::vector<PlacedFace> faces_of(Who who) const;
  /// Empty if it is not shown.
  std::optional<PlacedFace> find_face(int64_t file, int64_t id) const;
  std::span<const Span> spans_of(const PlacedFace& face) const { return faces[face.place]->spans_of(*face.face); }

 private:
  static int64_t key_of(Who who) { return who.is_stranger ? -who.id : who.id; }
  void count(size_t place);
  void fill_shelves();

  std::vector<Tally> tallies_;                  ///< Everyone enrolled, by name, and then the strangers.
  std::unordered_map<int64_t, size_t> places_;  ///< In `tallies_`.
  std::array<std::vector<Who>, 3> shelves_;
  size_t face_count_ = 0;
};

/// The clearest `count`, of as many different files as there are.
std::vector<PlacedFace> best_of(std::vector<PlacedFace> faces, size_t count);

}  // namespace l1face
