// A gallery's list of its stores, the indexes and histories that it has been used with, and of what they must catch up
// on. A link belongs to the gallery's path, so a copy of the gallery does not reach the original's stores.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/storage/sqlite.h"

namespace l1face {

struct StoreLink {
  int64_t id = 0;  ///< The store's lasting id, which its copies share. 0 for a read-only file that has none yet.
  std::filesystem::path file;
  bool is_history = false;
  std::string pack;      ///< The Pack::choice that it was last used with.
  std::string embedder;  ///< The hash of the one that it has, or is due to move to.
  /// Whether it was made under a path at which the gallery no longer is. It catches up, but is not sought out.
  bool is_from_elsewhere = false;

  bool operator==(const StoreLink&) const = default;
};

/// Members that change anything are called within a write to the gallery.
class StoreLinks {
 public:
  explicit StoreLinks(sqlite::Database& gallery);

  /// By path. One whose path has gone to another store has none.
  std::vector<StoreLink> all() const;
  /// Those for this store, under any path.
  std::vector<StoreLink> of(int64_t id, const std::filesystem::path& file) const;
  void add(const StoreLink& link);
  void expect_embedder(const std::string& sha256);

  /// Call it before the person is removed. `event` is a new lasting id for the occasion.
  void note_forgetting(int64_t person, int64_t event);
  /// The lasting ids of those who were forgotten since the store was linked, by a lasting id for each occasion.
  std::map<int64_t, std::set<int64_t>> forgotten_for(int64_t id, const std::filesystem::path& file) const;

 private:
  struct Row {
    StoreLink link;
    int64_t since = 0;  ///< The last row of `forgotten` when it was first linked.
  };

  std::vector<Row> rows() const;
  std::vector<Row> rows_of(int64_t id, const std::filesystem::path& file) const;
  int64_t since(int64_t id, const std::filesystem::path& file) const;

  sqlite::Database& gallery_;
  std::filesystem::path home_;
};

}  // namespace l1face
