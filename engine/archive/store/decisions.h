// What the user has said about the faces and the strangers of a scan index. A decision belongs to a place in a picture,
// and is bound to whichever tracks lie there in each of its scans. Nothing is overwritten, so to take a change back is
// to remove its decisions.
#pragma once

#include <compare>
#include <map>
#include <set>

#include "engine/archive/store/places.h"
#include "engine/enrolment/admission.h"

namespace l1face {

/// What is said of a whole group of strangers.
struct GroupNote {
  /// An index keeps these numbers.
  enum class Kind { is_person, is_not_person, is_not_group, is_hidden, is_part_of, gave_faces_to, keeps_name };

  int64_t group = 0;
  Kind kind = Kind::is_person;
  int64_t other = 0;  ///< One of the person's lasting ids, the other group's number, or 0.

  auto operator<=>(const GroupNote&) const = default;
};

struct PlacedDecision : Decision {
  std::string boxes{};
};

/// A drawn track's number is at least this, and so above those of any scan's own.
inline constexpr int64_t kFirstDrawnNumber = 10'000'000;
/// In pixels.
inline constexpr float kLeastDrawnSide = 4;

/// A decision that makes a track, with that track's face. That has no vector if it has been erased.
struct DrawnFace {
  int64_t picture = 0;
  PlacedDecision decision;
  FaceSample sample;
};

/// Where it has a stranger's number, -1, -2 and so on stand for new ones.
struct IndexEdit {
  std::vector<std::pair<int64_t, Decision>> decisions{};     ///< Each about a track, by its id.
  std::map<GroupNote, bool> notes{};                         ///< Whether each is to hold.
  int64_t withdrawn = 0;                                     ///< A change whose decisions are to go.
  std::vector<std::pair<int64_t, PlacedDecision>> placed{};  ///< Each about a place, in a picture by its id.
  std::vector<DrawnFace> drawn{};                            ///< Their decisions are among those.

  bool empty() const { return decisions.empty() && placed.empty() && notes.empty() && withdrawn == 0; }
};

struct AppliedEdit {
  IndexEdit inverse;
  std::set<int64_t> scans;  ///< Those that may read differently now.
  int64_t last_group = 0;   ///< From before. The new stranger -1 has the next number.
  bool regroups = false;    ///< Other tracks may stand for the groups now.
};

/// The face that the user has chosen to show a person by.
struct Cover {
  int64_t lasting_id = 0;
  int64_t scan = 0;
  int64_t track = 0;
};

/// Members that change the index are called within a write. They hold no embedding.
class Decisions {
 public:
  explicit Decisions(sqlite::Database& database) : database_(database) {}

  /// Its decisions belong to `change`, or else to a new one. Tracks that are gone are passed over.
  AppliedEdit apply(const IndexEdit& edit, int64_t change = 0);
  int64_t new_change();

  std::vector<GroupNote> notes();
  /// In order.
  std::vector<PlacedDecision> in(int64_t picture);
  bool has_any(int64_t picture);
  /// Whether anything says that a face or a group is the person with this lasting id.
  bool name(int64_t lasting_id);

  /// Those of which it is said that they are, or are not, some person.
  std::vector<int64_t> tracks_with_people();
  /// The latest last.
  std::vector<Cover> covers();

  /// It is bound to `track` alone, until bind().
  void add(int64_t picture, const Decision& decision, std::string_view boxes, int64_t track = 0);
  /// Binds those of this change, or else all, to the tracks of the picture's scans, and removes the erased tracks.
  void bind(int64_t picture, std::optional<int64_t> change = {});

  /// Tracks that are to stand for another group than their own or, with 0, for none.
  std::map<int64_t, int64_t> regrouped_tracks();
  std::set<int64_t> groups_with_exemplars_in(int64_t scan);
  /// Gives each of these groups an exemplar, if it has faces but none of them stands for it.
  void keep_exemplars(const std::set<int64_t>& groups);

 private:
  void add_to_tracks(const IndexEdit& edit, int64_t change, AppliedEdit& applied);
  void add_to_places(IndexEdit& edit, int64_t change, AppliedEdit& applied);
  std::vector<int64_t> outdate_scans_of(int64_t picture);

  sqlite::Database& database_;
};

/// For a change to the tracks, their groups or the decisions, after which the groups may have other names.
void start_edition(sqlite::Database& index);

/// Whether any of `all` has erased most of that place.
bool is_erased_in(const PlacedDecision& place, std::span<const PlacedDecision> all);
void remove_track(sqlite::Database& index, int64_t track);

/// From the columns kind, other, start, stop and change.
Decision decision_in(const sqlite::Statement& row, int column);

}  // namespace l1face
