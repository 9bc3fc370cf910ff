// The pictures of a scan index: what its photos and videos show, whatever their tags, and the paths at which they lie.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <unordered_map>

#include "engine/storage/sqlite.h"

namespace l1face {

struct KnownFile {
  std::filesystem::path path;
  std::string stamp;  ///< Empty if the file changed while it was being read.
  int64_t picture = 0;
  bool is_there = true;  ///< Until a scan finds it gone.
};

/// What a picture is found by. An index keeps these letters.
enum class Key : char {
  content = 'c',      ///< Its picture_key(), which alone is proof.
  fingerprint = 'f',  ///< Of a file that showed it. It spares reading one that was only moved.
  samples = 's',      ///< Of such a file. They stand in for its content while that is not known.
  stamp = 't',        ///< Of such a file whose samples are not known. It leads to a fingerprint.
};

/// By picture. Empty for one that does not say when it was taken.
using FileDays = std::unordered_map<int64_t, std::optional<std::chrono::sys_days>>;

/// Chooses files by their pictures. Empty: all.
using PictureFilter = std::function<bool(int64_t)>;

/// Members that change the index are called within its write().
class Pictures {
 public:
  explicit Pictures(sqlite::Database& database) : database_(database) {}

  /// It is keyless if its content is not known, and other files with its samples may be taken for it.
  int64_t add(bool is_keyless);
  bool is_keyless(int64_t picture);
  void add_key(int64_t picture, Key kind, std::string_view key);
  std::optional<int64_t> with_key(Key kind, std::string_view key);
  /// A few of the keys of the kind `stamp` with this size.
  std::vector<std::string> stamps_of_size(int64_t size);
  /// With its keys, paths and decisions. It must have no scan.
  void remove(int64_t picture);

  /// One that is gone too.
  std::optional<KnownFile> at(const std::filesystem::path& media);
  /// These give only those that are there.
  std::vector<KnownFile> files(const PictureFilter& is_wanted);
  std::vector<KnownFile> files_of(int64_t picture);
  std::vector<KnownFile> files_below(const std::filesystem::path& folder);
  /// Notes what lies at its path now, or that nothing does. A picture is gone when it lies nowhere.
  void put(const KnownFile& file);
  /// Those that have scans, and have been gone for so long.
  std::vector<int64_t> gone_for(std::chrono::seconds time);

  /// Those that an earlier release has read are not current, but serve until they are read again.
  FileDays days(bool only_current = false);
  void add_days(const FileDays& days);

 private:
  sqlite::Database& database_;
};

}  // namespace l1face
