// Visits and their faces in one SQLite file that only its owner can read, as docs/formats.md describes it. One thread
// at a time uses a HistoryFile.
#pragma once

#include <l1face/visits.h>

#include <map>
#include <set>

#include "engine/enrolment/admission.h"
#include "engine/storage/sqlite.h"

namespace l1face {

extern const sqlite::Format kHistoryFormat;

/// What the user has said of a visit. People are known by their lasting ids, and 0 is nobody's.
struct VisitRulings {
  int64_t confirmed = 0;
  std::set<int64_t> rejected{};
  bool is_no_face = false;

  bool operator==(const VisitRulings&) const = default;
};
/// By visit.
using RulingsByVisit = std::map<int64_t, VisitRulings>;

/// Puts `after` in the place of `before`, through any connection that has the history's tables. Visits that are gone
/// are passed over. Throws Errc::invalid_argument if something else has been said since.
void change_rulings(sqlite::Database& database, const RulingsByVisit& before, const RulingsByVisit& after);

/// It holds no name.
struct StoredVisit {
  std::string camera;
  VisitTime arrived{};
  VisitTime seen{};  ///< The last time so far, so a visit needs no closing if its run is killed.
  Embedding vector{};
  float clarity = 1;
  bool has_plain_look = true;  ///< As in TrackState.
  int64_t named = 0;           ///< The lasting id of whom the camera took them for.
  int64_t stranger = 0;        ///< Their number, once they have been without a name.
  int64_t maybe = 0;           ///< The lasting id of whom the camera thought that they may be.
  bool is_scenery = false;
  VisitRulings rulings{};  ///< Only change_rulings() writes them.
};

class HistoryFile {
 public:
  /// Opens one of any embedder.
  explicit HistoryFile(const std::filesystem::path& file);
  /// The same, but creates the file if need be. An empty path keeps it in memory.
  HistoryFile(const std::filesystem::path& file, const EmbedderId& embedder);

  sqlite::Database& database() { return *database_; }
  const EmbedderId& embedder() const { return embedder_; }
  /// For a write that has replaced every vector.
  void set_embedder(const EmbedderId& embedder);

  /// As in sqlite::Database.
  bool is_writable() const { return database_->is_writable(); }
  int64_t revision() { return database_->revision(); }
  /// Both run `work` in one transaction. Changes need one that writes.
  void read(const std::function<void()>& work);
  void write(const std::function<void()>& work);

  double days();
  void set_days(double days);

  /// Each visit's id, and a count that goes up whenever it changes. This reads little else.
  std::map<int64_t, int64_t> editions();
  /// Requires that there is one with this id.
  StoredVisit visit(int64_t id);
  /// The best first. None for a visit that is not there.
  std::vector<FaceSample> views(int64_t id);

  /// Where the face is in its scene, in shares. Both are empty if none was kept.
  Box place(int64_t id);
  std::string scene(int64_t id);

  /// The highest number that a visit has ever had.
  int64_t last_stranger();
  /// One that it has never given.
  int64_t new_id();
  void count_ids_from(int64_t first);
  /// Its edition is 0.
  void add(int64_t id, const StoredVisit& visit, std::span<const FaceSample> views);
  /// Raises its edition by one. Without `views`, it keeps those that it has.
  void update(int64_t id, const StoredVisit& visit, std::span<const FaceSample> views = {});
  void set_stranger(int64_t id, int64_t number);
  void set_scene(int64_t id, const Box& place, const std::string& jpeg);
  /// Leaves none of its bytes in the file.
  void erase(int64_t id);

 private:
  explicit HistoryFile(std::unique_ptr<sqlite::Database> database);
  bool is_sound(std::span<const float> vector) const;

  std::unique_ptr<sqlite::Database> database_;
  EmbedderId embedder_;
  std::optional<sqlite::Statement> visit_reader_;
};

}  // namespace l1face
