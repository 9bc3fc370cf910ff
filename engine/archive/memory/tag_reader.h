// Reads the face tags of an index's photos, a few at a time, and again when their files change. They are kept in memory
// alone, since they may name someone who has been forgotten. Any thread may call any member.
#pragma once

#include <atomic>
#include <chrono>

#include "engine/archive/memory/sharing.h"
#include "engine/archive/questions/file_list.h"
#include "engine/archive/questions/open_tags.h"

namespace l1face {

class TagReader {
 public:
  using Clock = std::chrono::steady_clock;

  /// Goes on for a moment with the round that is under way, or starts one through `files` if the last was long enough
  /// ago. Returns whether more is left.
  bool read_some(std::shared_ptr<const FileList> files);
  /// A whole round.
  void read_all(std::shared_ptr<const FileList> files);

  std::shared_ptr<const TagsByPicture> tags() const { return published_.get(); }
  /// Goes up when those change.
  int64_t serial() const { return serial_; }
  /// The scans of the photos that may state another day now, since a sidecar can correct that too.
  std::set<int64_t> take_undated();

 private:
  void read_until(Clock::time_point until);
  bool read(const FileEntry& photo);

  Latest<TagsByPicture> published_;
  std::atomic<int64_t> serial_ = 0;

  std::mutex mutex_;
  std::set<int64_t> undated_;
  std::shared_ptr<const FileList> files_;  ///< Of the round that is under way.
  size_t next_ = 0;
  Clock::time_point rests_until_{};
  std::unordered_map<int64_t, size_t> stamps_;  ///< By picture: a hash of those of its files and their sidecars.
  TagsByPicture tags_;
};

}  // namespace l1face
