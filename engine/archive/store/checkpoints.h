// What an index keeps so that a video need not be read again from its start: the finished stretches of one that is
// under way or may still grow, and how the last scan of such a one began. Losing any of it costs only time.
#pragma once

#include "engine/media/video/stretches.h"
#include "engine/storage/sqlite.h"

namespace l1face {

/// A file as it was when it was last scanned with these settings.
struct EarlierRecording {
  std::string settings;
  int64_t picture = 0;
  Opening opening;

  bool operator==(const EarlierRecording&) const = default;
};

/// Members that change anything are called within ScanIndex::write().
class Checkpoints {
 public:
  explicit Checkpoints(sqlite::Database& database) : database_(database) {}

  std::optional<std::string> stretch(std::string_view key);
  void save_stretch(std::string_view key, const std::filesystem::path& media, std::string_view record);
  std::vector<EarlierRecording> recordings(const std::filesystem::path& media);
  void save_recording(const std::filesystem::path& media, const EarlierRecording& recording);

  /// For a file that has been scanned to its end.
  void drop(const std::filesystem::path& media, std::string_view settings);
  /// Drops the stretches that have waited for a month.
  void drop_old_stretches();
  void drop_stretches_of(int64_t picture);
  /// Stretches hold faces, and are not searched for those of a person who is forgotten.
  void drop_all_stretches();

 private:
  sqlite::Database& database_;
};

}  // namespace l1face
