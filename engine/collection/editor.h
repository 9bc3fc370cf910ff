// One change to a collection, which Collection describes. An Editor lives for one call, within the mirror's turn.
#pragma once

#include <l1face/enrolment.h>

#include "engine/collection/face_moves.h"
#include "engine/collection/journal.h"

namespace l1face {

class Editor {
 public:
  /// Takes in what others have changed first.
  Editor(const CollectionSetup& setup, Mirror& mirror);

  /// These return the change's description.
  std::string name(Who who, std::string_view name);
  std::string merge(Who who, Who into);
  std::string set_hidden(Who who, bool hidden);
  std::string reject(std::span<const int64_t> ids);
  std::string dismiss(std::span<const int64_t> ids);
  std::string move(std::span<const int64_t> ids, Who to);
  std::string move(std::span<const int64_t> ids, std::string_view name);
  std::string answer(const QuestionId& question, bool same);
  std::string enroll(std::string_view name, const std::function<void(const EnrollOptions&)>& enroll);
  std::string remove_template(int64_t id);
  std::string forget(Who who);

  Journal& journal() { return journal_; }
  /// Shows what was done, and says so. The change has no id yet.
  Change finish(std::string description);

 private:
  std::string label(Who who) const { return overview_->profile(who).label(); }
  int64_t id_of(const std::string& name) const { return setup_.gallery.roster()->id_of(name); }
  /// In the order of their files. Throws if one is not shown.
  std::vector<PlacedFace> find(std::span<const int64_t> faces);
  /// With the gallery as it is by now.
  FaceMoves moves(std::span<const PlacedFace> faces);
  std::string name_stranger(Who stranger, const std::string& name);
  std::string give(std::span<const PlacedFace> faces, const std::string& name);
  void enroll_best(std::span<const PlacedFace> faces, const std::string& name);
  /// A face that is not someone must not stay their template, or it would go on drawing its own kind.
  void remove_templates_from(std::span<const PlacedFace> faces, std::optional<Who> but = {});

  const CollectionSetup& setup_;
  Mirror& mirror_;
  std::shared_ptr<const Overview> overview_;  ///< From before the change.
  Journal journal_;
  Change change_;
  std::span<const uint32_t> read_first_;
};

}  // namespace l1face
