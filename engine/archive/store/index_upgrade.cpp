// From versions 1 and 2, which knew a file by its fingerprint and kept what the user had said with its tracks.
#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "engine/archive/store/decisions.h"
#include "engine/archive/store/index_schema.h"
#include "engine/archive/store/pictures.h"

namespace l1face {
namespace {

class IndexUpgrade {
 public:
  explicit IndexUpgrade(sqlite::Upgrade& upgrade) : upgrade_(upgrade), database_(upgrade.database) {}

  void run() {
    replace_tables();
    add_pictures();
    add_scans();
    add_erasures();
    add_corrections();
    if (upgrade_.is_real) remove_repeated_scans();
  }

 private:
  using Statement = sqlite::Statement;
  static constexpr int64_t kErasures = 1, kCorrections = 2;  ///< The two changes that all decisions belong to.

  void replace_tables() {
    for (const char* table : {"about", "files", "scans"}) upgrade_.retire(table);
    for (const auto& [table, columns] : std::initializer_list<std::pair<const char*, const char*>>{
             {"rejections", "track, mark"},
             {"corrections", "track, mark, start, stop, confirms"},
             {"erasures", "fingerprint, boxes"},
             {"contents", "fingerprint, size, stamp, content"},
             {"scanners", "scan, scanner"},
             {"merged", "number, whole"},
             {"notes", "number, kind, other"},
             {"grouped", "last_track"},
             {"days", "fingerprint, day"},
             {"recordings", "path, settings, fingerprint, packets, digest"}})
      upgrade_.retire(table, columns);
    if (upgrade_.is_real) {
      database_.execute("DROP TABLE IF EXISTS matches; DROP TABLE IF EXISTS stretches; DROP TABLE IF EXISTS forgotten");
      database_.execute(kGroupsIndex);
    }
    if (upgrade_.version == 1) upgrade_.define(kTraitsTable);
    upgrade_.define(kPictureTables);
    Statement(
        database_,
        "INSERT INTO about SELECT name, sha256, dim, ?, strangers, ifnull((SELECT last_track FROM old_grouped), 0), "
        "?, 1, threshold, NULL, 0 FROM old_about")
        .with(upgrade_.is_real ? new_lasting_id() : 0, kCorrections)
        .run();
    database_.execute("INSERT INTO notes SELECT * FROM old_notes");
    Statement(database_, "INSERT OR IGNORE INTO notes SELECT number, ?, whole FROM old_merged")
        .with(static_cast<int64_t>(GroupNote::Kind::is_part_of))
        .run();
  }

  int64_t picture_of(std::string_view fingerprint) {
    int64_t& picture = pictures_[std::string(fingerprint)];
    if (picture == 0) table_.add_key(picture = table_.add(true), Key::fingerprint, fingerprint);
    return picture;
  }

  /// Files with the same samples are one picture. One without a stamp was changing while it was read.
  void add_pictures() {
    std::set<std::string> sampled;
    Statement(database_, "SELECT fingerprint, content FROM old_contents WHERE content IS NOT NULL AND stamp <> ''")
        .for_each_row([&](const Statement& row) {
          if (const std::optional<int64_t> known = table_.with_key(Key::samples, row.text(1))) {
            table_.add_key(pictures_[std::string(row.text(0))] = *known, Key::fingerprint, row.text(0));
          } else {
            table_.add_key(picture_of(row.text(0)), Key::samples, row.text(1));
          }
          sampled.emplace(row.text(0));
        });
    Statement(database_, "SELECT path, stamp, fingerprint FROM old_files").for_each_row([&](const Statement& row) {
      const int64_t picture = picture_of(row.text(2));
      table_.put({row.text(0), std::string(row.text(1)), picture});
      if (!sampled.contains(std::string(row.text(2)))) table_.add_key(picture, Key::stamp, row.text(1));
    });
    FileDays days;
    Statement(database_, "SELECT fingerprint, day FROM old_days").for_each_row([&](const Statement& row) {
      auto& day = days[picture_of(row.text(0))];
      if (!row.is_null(1)) day.emplace(std::chrono::days(row.integer(1)));
    });
    table_.add_days(days);
    database_.execute("UPDATE pictures SET dated = 0");  // Fewer places were asked then, and videos went by UTC.
    Statement add(database_, "INSERT INTO recordings VALUES (?, ?, ?, ?, ?)");
    Statement(database_, "SELECT * FROM old_recordings").for_each_row([&](const Statement& row) {
      add.with(row.blob(0), row.text(1), picture_of(row.text(2)), row.integer(3), row.integer(4)).run();
    });
  }

  /// Of a picture's scans with the same settings, the newest one of a known file stays.
  void add_scans() {
    Statement add(database_, "INSERT OR IGNORE INTO scans VALUES (?, ?, ?, ?, ?, ?, ?)");
    Statement(database_,
              "SELECT id, fingerprint, settings, scanner, is_photo, microseconds, damage FROM old_scans LEFT JOIN "
              "old_scanners ON scan = id ORDER BY fingerprint IN (SELECT fingerprint FROM old_files) DESC, id DESC")
        .for_each_row([&](const Statement& row) {
          const int64_t picture = scans_[row.integer(0)] = picture_of(row.text(1));
          add.with(row.integer(0), picture, row.text(2), row.text(3), row.integer(4), row.integer(5), row.text(6))
              .run();
          if (database_.changes() == 0) repeated_.push_back(row.integer(0));
        });
    database_.execute("UPDATE pictures SET gone = strftime('%s') WHERE id NOT IN (SELECT picture FROM paths)");
  }

  void add_erasures() {
    const Decision erased{.kind = Decision::Kind::is_erased, .change = kErasures};
    Statement(database_, "SELECT fingerprint, boxes FROM old_erasures").for_each_row([&](const Statement& row) {
      decisions_.add(picture_of(row.text(0)), erased, row.text(1));
    });
    Statement numbers(database_, "SELECT number FROM tracks WHERE scan = ?");
    for (const auto& [scan, picture] : upgrade_.version == 1 ? scans_ : decltype(scans_)()) {
      // Version 1 kept no trace of an erased track but its boxes.
      const std::vector<int64_t> kept = numbers.with(scan).collect(sqlite::integer_in);
      const auto is_missing = [&](int64_t track) { return !std::ranges::binary_search(kept, track); };
      for (const auto& [track, boxes] : places_of(stored_frames(database_, scan), is_missing))
        decisions_.add(picture, erased, boxes);
    }
    database_.execute(fmt::format("INSERT INTO erasures VALUES ({}, strftime('%s'), 0, NULL)", kErasures));
  }

  /// A mark was a template's checksum, which a gallery keeps as a lasting id. 0 said that it is no face, and of two
  /// corrections that overlap, the narrower held.
  void add_corrections() {
    using enum Decision::Kind;
    std::map<int64_t, std::vector<std::tuple<int64_t, int64_t, Decision>>> by_scan;
    Statement(
        database_,
        "SELECT scan, id, number, mark, confirms, start, stop FROM (SELECT track, mark, confirms, start, stop FROM "
        "old_corrections UNION ALL SELECT track, mark, 0, 0, ? FROM old_rejections) JOIN tracks ON track = id "
        "ORDER BY mark = 0, start - stop")
        .with(millionths(kWholeFile.to))
        .for_each_row([&](const Statement& row) {
          const Decision::Kind kind = row.integer(3) == 0   ? is_no_face
                                      : row.integer(4) != 0 ? is_person
                                                            : is_not_person;
          const Span span{from_millionths(row.integer(5)), from_millionths(row.integer(6))};
          by_scan[row.integer(0)].emplace_back(row.integer(1), row.integer(2),
                                               Decision{kind, row.integer(3), span, kCorrections});
        });
    std::set<int64_t> corrected;
    for (const auto& [scan, corrections] : by_scan) {
      if (!scans_.contains(scan)) throw database_.damaged("a track belongs to no scan");
      std::set<int64_t> numbers;
      for (const auto& [track, number, decision] : corrections) numbers.insert(number);
      auto places = places_of(stored_frames(database_, scan), [&](int64_t it) { return numbers.contains(it); });
      for (const auto& [track, number, decision] : corrections)
        decisions_.add(scans_[scan], decision, places[number], track);
      corrected.insert(scans_[scan]);
    }
    for (const int64_t picture : corrected) decisions_.bind(picture, kCorrections);
  }

  void remove_repeated_scans() {
    std::set<int64_t> groups;
    for (const int64_t scan : repeated_) {
      groups.merge(decisions_.groups_with_exemplars_in(scan));
      for (const char* table : {"crops", "strangers", "traits", "decided"})
        database_.execute(
            fmt::format("DELETE FROM {} WHERE track IN (SELECT id FROM tracks WHERE scan = {})", table, scan));
      database_.execute(fmt::format("DELETE FROM tracks WHERE scan = {0}; DELETE FROM frames WHERE scan = {0}", scan));
    }
    decisions_.keep_exemplars(groups);
  }

  sqlite::Upgrade& upgrade_;
  sqlite::Database& database_;
  Pictures table_{database_};
  Decisions decisions_{database_};
  std::unordered_map<std::string, int64_t> pictures_;  ///< By fingerprint.
  std::map<int64_t, int64_t> scans_;                   ///< Each one's picture.
  std::vector<int64_t> repeated_;
};

}  // namespace

void upgrade_index(sqlite::Upgrade& upgrade) { IndexUpgrade(upgrade).run(); }

}  // namespace l1face
