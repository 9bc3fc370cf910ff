// A history's visits in memory, without their pictures, and the names that a roster gives them. A visit is matched
// when a question needs its name, and again only after the roster has changed. One thread at a time uses a table.
#pragma once

#include "engine/identity/namer.h"
#include "engine/live/history_file.h"

namespace l1face {

class VisitTable {
 public:
  struct Row {
    StoredVisit stored;
    int64_t edition = 0;
    int64_t unknown = 0;
    bool is_present = false;

    bool is_matched = false;  ///< Whether the next two hold.
    Verdict verdict{};
    float score = 0;
  };

  /// `pack` must outlive the table.
  VisitTable(const Pack& pack, const NamingOptions& naming) : pack_(pack), naming_(naming) {}

  void set_false_alarm(float share);
  /// The latest first. `person` is the one whom the query names, if anyone.
  Visits find(const VisitQuery& query, const Roster& roster, int64_t person = Index::kNoId);

  std::map<int64_t, Row> rows;  ///< By id.

 private:
  using Entry = std::map<int64_t, Row>::value_type;

  void follow(const Roster& roster);
  void match(std::span<Entry* const> entries, const Roster& roster);
  void name(Row& row, const Neighbour& match, const Roster& roster);
  Cohort cohort() const;

  const Pack& pack_;
  NamingOptions naming_;
  // The namer holds for this roster, with this digest.
  const Roster* roster_ = nullptr;
  uint64_t digest_ = 0;
  size_t last_visits_ = 0;  ///< How many there were when its cohort was picked.
  std::optional<Namer> namer_;
};

}  // namespace l1face
