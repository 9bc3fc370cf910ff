// Picks faces from an index, and works out the decisions that say something of them. It writes nothing.
#pragma once

#include "engine/archive/questions/catalogue.h"
#include "engine/enrolment/admission.h"
#include "engine/vision/face_models.h"

namespace l1face {

/// Its place is its scan's id. It lasts as long as its FaceEdits.
struct PickedFace : PlacedFace {
  std::vector<Span> spans{kWholeFile};  ///< For which decisions are to hold.
};
using PickedFaces = std::vector<PickedFace>;

class FaceEdits {
 public:
  explicit FaceEdits(Catalogue& catalogue) : catalogue_(catalogue) {}

  std::optional<Who> who_is(const PlacedFace& face) const { return catalogue_.names().who_is(*face.face); }

  /// Throws Errc::not_found if one is neither shown nor waiting for its group.
  PickedFaces pick(std::span<const int64_t> ids);
  /// Those of `who` in these scans of one picture: all, or those of the appearance at `time`.
  PickedFaces pick(Who who, std::span<const StoredScan> scans, std::optional<double> time);
  /// The group's faces, whatever their names. Other scans of their pictures are left out if the fullest have any that
  /// are shown as that stranger.
  PickedFaces pick_group(int64_t number);

  const FileFaces& faces_in(int64_t scan_id) { return scan(scan_id).file; }

  /// The best few, for enrolling. It may have no samples.
  Candidate candidate_of(const PickedFaces& faces, const FaceModels& models);
  /// How the sources start of the templates that were made from the face.
  std::set<int64_t> templates_from(const PlacedFace& face);

  void say(const PickedFace& face, Decision::Kind kind, int64_t other = 0);
  /// Makes it a new stranger, and the person with `lasting_id` if there is one. Returns the number that stands for that
  /// stranger in the edit.
  int64_t add(DrawnFace face, int64_t lasting_id = 0);
  /// Notes which of the faces these were made from.
  void note_enrolled(const PickedFaces& faces, std::span<const Template> templates);
  /// Says that each is not the person whose name it bears.
  void take_names(const PickedFaces& faces);
  /// Makes new strangers of them. With `are_apart`, it notes that those are not their former groups.
  void regroup(const PickedFaces& faces, bool are_apart);
  /// Makes one new stranger of them, and returns the number that stands for that in the edit.
  int64_t set_apart(const PickedFaces& faces);
  /// Whether the face's group stands for whom the face is shown as, or bears any name.
  bool has_to_leave(const PlacedFace& face);

  IndexEdit edit;

 private:
  struct Scan {
    FileFaces file;
    std::vector<std::vector<Span>> spans;  ///< By face.
  };

  void read(std::span<const int64_t> scans);
  const Scan& scan(int64_t id);
  std::span<const Span> spans_of(const PlacedFace& face);
  PickedFace picked(int64_t scan_id, const KeptFace& face, Span within = kWholeFile);

  Catalogue& catalogue_;
  std::map<int64_t, Scan> scans_;
  std::map<std::pair<int64_t, Who>, bool> stands_for_;
  std::set<int64_t> decided_;  ///< The tracks of which say() has said something.
  int64_t new_strangers_ = 0;
};

/// How a decision knows a template's source.
int64_t source_number(std::string_view source);

}  // namespace l1face
