// Every change to a gallery's people, an index's faces and a history's visits that can be undone. Collection describes
// them. Each is one transaction over the gallery and one of the others, and goes by the files as they are. An Editor
// makes one change.
#pragma once

#include <l1face/browsing.h>
#include <l1face/enrolment.h>

#include "engine/archive/changes/face_edits.h"
#include "engine/archive/changes/setup.h"
#include "engine/live/visit_log.h"

namespace l1face {

struct VisitEdit {
  std::weak_ptr<VisitLog> log;
  RulingsByVisit before;
  RulingsByVisit after;
};

/// A change that has been made, with all that it takes to undo it.
struct Deed {
  Change change;  ///< Without an id.
  Dossiers before{};
  Dossiers after{};
  AppliedEdit applied{};
  VisitEdit visits{};
  int64_t last_erasure = 0;  ///< Of the index.
  Enrolment enrolment{};     ///< The last, if there were several.

  bool can_be_undone() const {
    return !before.empty() || !after.empty() || !applied.inverse.empty() || visits.before != visits.after;
  }
};

/// The faces that one name's tags lie on.
struct AcceptedTags {
  std::vector<int64_t> faces;
  std::vector<DrawnFace> missed;
};

class Editor {
 public:
  /// Without a catalogue, what needs an index throws Errc::not_found.
  Editor(const ArchiveSetup& setup, Catalogue* catalogue);

  FaceEdits& faces();

  Deed rename(int64_t person, std::string_view name);
  /// Without `must_enroll`, a stranger who has no face that is fit for it gets the name all the same.
  Deed name_stranger(int64_t number, std::string_view name, const EnrollOptions& options = {},
                     bool must_enroll = false);
  Deed name_strangers(const std::set<Who>& strangers, std::string_view name);
  Deed merge(Who who, Who into);
  Deed merge_strangers(std::set<Who> strangers, Who into);
  Deed set_hidden(const std::set<Who>& subjects, bool hidden);
  Deed set_cover(const PickedFaces& picked);
  Deed reject(const PickedFaces& picked);
  Deed dismiss(const PickedFaces& picked);
  Deed move(const PickedFaces& picked, Who to);
  Deed move(const PickedFaces& picked, std::string_view name);
  Deed answer(const QuestionId& question, bool same);
  Deed settle(std::span<const QuestionId> yes, std::span<const QuestionId> no);
  Deed add_face(int64_t file, DrawnFace face, std::optional<std::string_view> name);
  Deed split(int64_t face, const DrawnFace& part);
  Deed accept_tags(const std::map<std::string, AcceptedTags>& by_name);
  Deed say_of_places(int64_t picture, const std::vector<PlacedDecision>& decisions, std::string description);
  /// Takes one visit, or those of one stranger. It enrols `views`, or else the best of their own.
  Deed name_visits(const std::shared_ptr<VisitLog>& log, std::span<const int64_t> visits, std::string_view name,
                   const EnrollOptions& options = {}, bool must_enroll = false, std::vector<FaceSample> views = {});
  Deed reject_visit(const std::shared_ptr<VisitLog>& log, int64_t id);
  Deed dismiss_visit(const std::shared_ptr<VisitLog>& log, int64_t id);
  Deed enroll(std::string_view name, const std::function<void(const EnrollOptions&)>& enroll);
  Deed remove_template(int64_t id);
  /// Throws Errc::invalid_argument, and changes nothing, if that would override what has happened since.
  Deed undo(const Deed& done);

 private:
  using GalleryStep = std::function<void(GalleryDatabase&)>;
  using StoreStep = std::function<void(sqlite::Database&)>;

  /// Throws Errc::not_found for a person who is not there.
  std::string label(Who who) const;
  /// The same for one, and else their count. It also throws if there is none.
  std::string label(const std::set<Who>& subjects) const;
  /// Returns how many tracks get the name.
  size_t give_name(const std::set<Who>& strangers, std::string_view name, const EnrollOptions& options = {},
                   bool must_enroll = false);
  /// With `are_singled_out`, they leave strangers' groups too. Returns whether any was not theirs before.
  bool give(const PickedFaces& picked, std::span<const DrawnFace> drawn, std::string_view name, bool are_singled_out);
  void rule_out(int64_t number, Who person);
  /// The number to merge the stranger by. Where their group has a name, they are only the faces that keep out of it.
  int64_t number_to_merge(int64_t number);
  /// The group's own number, unless only some of its faces are meant. Those are then set apart as a new stranger.
  int64_t number_for(int64_t group, const std::function<bool(Who)>& is_meant);
  /// Returns the person's lasting id. One who is new is added.
  int64_t meet(const std::string& name);
  void enroll_best(const PickedFaces& picked, const std::string& name, EnrollOptions options, bool must_enroll,
                   std::span<const DrawnFace> drawn = {});
  /// Empty if none is fit.
  std::vector<Template> admit(Candidate candidate, const std::string& name, EnrollOptions options, bool must_enroll);
  void add_templates(const std::string& name, std::vector<Template> templates);
  /// A face that is not someone must not stay their template, or it would go on drawing its own kind.
  void remove_templates_from(const PickedFaces& picked, std::optional<Who> but = {});
  void remove_templates_from(VisitLog& log, std::span<const int64_t> visits, std::optional<Who> but = {});
  void remove_templates_of(int64_t person, const std::function<bool(const Template&)>& is_wrong);
  /// What is to be said of the visit. At first, that is what has been.
  VisitRulings& rulings_on(const std::shared_ptr<VisitLog>& log, int64_t visit);
  /// Says that the visit is not the person called `name`, and neither are those that were wrongly given that name
  /// before it. Returns all of them.
  std::vector<int64_t> rule_out(const std::shared_ptr<VisitLog>& log, int64_t visit, const std::string& name);
  std::vector<int64_t> misnamed_like(VisitLog& log, int64_t visit, const Person& person) const;
  void take_back_rejections(const std::shared_ptr<VisitLog>& log, int64_t visit, int64_t person);
  Dossiers dossiers(const GalleryDatabase& file);
  /// Makes the gallery's steps, and `edit` in the same transaction if its store has a `file`. Returns whether it did
  /// both.
  bool write_gallery(const std::filesystem::path& file, const StoreStep& edit);
  void write_with_index();
  void write_with_visits(VisitLog& log);
  Deed commit(std::string description);

  const ArchiveSetup& setup_;
  Catalogue* catalogue_;
  std::optional<FaceEdits> faces_;
  std::vector<GalleryStep> steps_;
  std::set<int64_t> people_;         ///< Whom those may change,
  std::set<std::string> new_names_;  ///< those whom they add,
  std::string subject_name_;         ///< and the name of the change's subject, who may be one of those.
  std::set<int64_t> corrected_;      ///< Who lose templates.
  std::function<void(Decisions&)> check_;
  Deed deed_;
};

}  // namespace l1face
