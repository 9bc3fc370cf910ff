#include "engine/gallery/store_links.h"

#include <algorithm>

namespace l1face {

namespace fs = std::filesystem;
using sqlite::as_blob;
using sqlite::Statement;

StoreLinks::StoreLinks(sqlite::Database& gallery) : gallery_(gallery) {
  std::error_code in_memory;
  home_ = fs::canonical(gallery.file(), in_memory);
}

std::vector<StoreLinks::Row> StoreLinks::rows() const {
  std::vector<Row> found;
  Statement(gallery_, "SELECT id, path, is_history, pack, embedder, gallery, since FROM stores ORDER BY path")
      .for_each_row([&](const Statement& row) {
        const bool is_from_elsewhere = row.text(5) != home_.native();
        if (std::error_code ignored; is_from_elsewhere && fs::exists(row.text(5), ignored)) return;
        found.push_back({{row.integer(0), row.text(1), row.integer(2) != 0, std::string(row.text(3)),
                          std::string(row.text(4)), is_from_elsewhere},
                         row.integer(6)});
      });
  return found;
}

std::vector<StoreLinks::Row> StoreLinks::rows_of(int64_t id, const fs::path& file) const {
  std::vector<Row> found = rows();
  std::erase_if(found, [&](const Row& row) { return row.link.id != 0 ? row.link.id != id : row.link.file != file; });
  return found;
}

int64_t StoreLinks::since(int64_t id, const fs::path& file) const {
  int64_t earliest = gallery_.integer("SELECT max(number) FROM forgotten");
  for (const Row& row : rows_of(id, file)) earliest = std::min(earliest, row.since);
  return earliest;
}

std::vector<StoreLink> StoreLinks::all() const {
  std::vector<StoreLink> links;
  for (Row& row : rows()) {
    if (!row.link.file.empty()) links.push_back(std::move(row.link));
  }
  return links;
}

std::vector<StoreLink> StoreLinks::of(int64_t id, const fs::path& file) const {
  std::vector<StoreLink> links;
  for (Row& row : rows_of(id, file)) links.push_back(std::move(row.link));
  return links;
}

void StoreLinks::add(const StoreLink& link) {
  const int64_t first_linked = since(link.id, link.file);
  for (const StoreLink& earlier : of(link.id, link.file)) {
    if (std::error_code ignored; earlier.file != link.file && fs::exists(earlier.file, ignored)) continue;  // A copy.
    Statement(gallery_, "DELETE FROM stores WHERE id = ? AND path = ?")
        .with(earlier.id, as_blob(earlier.file.native()))
        .run();
  }
  Statement(gallery_, "UPDATE OR REPLACE stores SET path = x'' WHERE path = ?").with(as_blob(link.file.native())).run();
  Statement(gallery_, "INSERT INTO stores VALUES (?, ?, ?, ?, ?, ?, ?)")
      .with(link.id, as_blob(link.file.native()), as_blob(home_.native()), int64_t{link.is_history}, as_blob(link.pack),
            link.embedder, first_linked)
      .run();
}

void StoreLinks::expect_embedder(const std::string& sha256) {
  Statement(gallery_, "UPDATE stores SET embedder = ?").with(sha256).run();
}

void StoreLinks::note_forgetting(int64_t person, int64_t event) {
  if (rows().empty()) return;
  Statement(gallery_, "INSERT INTO forgotten SELECT NULL, ?, id FROM ids WHERE person = ?").with(event, person).run();
}

std::map<int64_t, std::set<int64_t>> StoreLinks::forgotten_for(int64_t id, const fs::path& file) const {
  std::map<int64_t, std::set<int64_t>> events;
  Statement(gallery_, "SELECT event, id FROM forgotten WHERE number > ?")
      .with(since(id, file))
      .for_each_row([&](const Statement& row) { events[row.integer(0)].insert(row.integer(1)); });
  return events;
}

}  // namespace l1face
