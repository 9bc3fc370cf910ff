// A history as one of a gallery's stores.
#pragma once

#include "engine/identity/namer.h"
#include "engine/live/history_file.h"
#include "engine/people/face_store.h"

namespace l1face {

class HistoryStore final : public FaceStore {
 public:
  explicit HistoryStore(HistoryFile& file) : file_(file) {}

  sqlite::Database& database() override { return file_.database(); }
  bool is_history() const override { return true; }
  StoreReport erase(const Sought& sought, Erasing erasing, const ProgressSink& progress) override;
  void erase_known_as(const std::set<int64_t>& ids) override;
  size_t migrate(Stills& stills, int threads, const ProgressSink& progress) override;

  /// Keeps whom each visit shows by this roster at the default threshold, for erase_known_as().
  void note_people(const Pack& pack, const Roster& roster);

 private:
  /// By visit.
  std::map<int64_t, Verdict> people_of_visits(const Pack& pack, const Roster& roster, const NamingOptions& naming);
  void erase_visits(std::span<const int64_t> ids);

  HistoryFile& file_;
};

}  // namespace l1face
