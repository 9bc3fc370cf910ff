// A history's visits in memory, without their pictures, and the names that a roster gives them. A visit is matched
// when a question needs its name, and again only after the roster or a rejection has changed. One thread at a time uses
// a table.
#pragma once

#include "engine/identity/namer.h"
#include "engine/live/lessons.h"

namespace l1face {

class VisitTable {
 public:
  struct Row {
    StoredVisit stored;
    int64_t edition = 0;
    bool is_present = false;

    bool is_matched = false;  ///< Whether the next two hold.
    float score = 0;
    Verdict verdict{};

    bool is_unnamed() const { return verdict.sure() == Index::kNoId && !stored.rulings.is_no_face; }
  };

  /// `pack` must outlive the table.
  VisitTable(const Pack& pack, const NamingOptions& naming) : pack_(pack), naming_(naming) {}

  /// Takes in whatever differs in the file.
  void read(HistoryFile& file);
  /// Works out the lessons again, after a row that teaches has changed or gone.
  void learn(HistoryFile& file);
  static bool teaches(const StoredVisit& visit) { return visit.is_scenery || visit.rulings != VisitRulings(); }
  const std::shared_ptr<const Lessons>& lessons() const { return lessons_; }

  void set_false_alarm(float share);
  void name_all(const Roster& roster);

  /// The latest first. `person` is the one whom the query names, if anyone.
  Visits find(const VisitQuery& query, const Roster& roster, int64_t person = Index::kNoId);
  // These two require that the visit is there.
  Visit visit(int64_t id, const Roster& roster);
  std::vector<int64_t> likeliest(int64_t id, size_t count, const std::function<bool(int64_t)>& is_wanted,
                                 const Roster& roster);
  std::vector<Visitor> visitors(const Roster& roster);
  /// The number of the stranger whose other visits show the same face, or else 0.
  int64_t stranger_like(int64_t id, const StoredVisit& visit, const Roster& roster);

  std::map<int64_t, Row> rows;  ///< By id.

 private:
  using Entry = std::map<int64_t, Row>::value_type;

  void follow(const Roster& roster);
  void match(std::span<Entry* const> entries, const Roster& roster);
  void name(Row& row, const Neighbour& match, const Roster& roster);
  std::vector<Entry*> latest_first(const std::function<bool(const Entry&)>& is_wanted);
  Cohort cohort() const;

  const Pack& pack_;
  NamingOptions naming_;
  std::shared_ptr<const Lessons> lessons_ = std::make_shared<Lessons>();
  // The namer holds for this roster, with this digest.
  const Roster* roster_ = nullptr;
  uint64_t digest_ = 0;
  size_t last_visits_ = 0;  ///< How many there were when its cohort was picked.
  std::optional<Namer> namer_;
};

}  // namespace l1face
