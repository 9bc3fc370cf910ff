// The server's cameras, and their pictures as JPEG. Any thread may call any member.
#pragma once

#include <l1face/watch.h>

#include <deque>
#include <mutex>

namespace l1face::server {

class Cameras {
 public:
  struct Picture {
    SourceSnapshot snapshot;
    std::shared_ptr<const std::string> jpeg;  ///< Of the snapshot's frame. Null if that has none.
  };

  /// Without `sources` it opens nothing. One that is away is tried again, at the start too.
  Cameras(const std::vector<std::string>& sources, const History& history, WatchOptions options,
          std::filesystem::path zones_file);

  size_t size() const { return encoded_.size(); }
  /// Requires a camera.
  const Watch& watch() const { return watch_.value(); }
  /// The newest, with a longer side of `side` at most. A frame is encoded once for each size that is asked for.
  Picture picture(size_t camera, int side);
  /// These are ignored besides the zones of its options, and are kept in the file.
  std::vector<Box> drawn_zones(size_t camera) const;
  void set_drawn_zones(size_t camera, const std::vector<Box>& zones);
  /// Ends their visits, and every wait for a frame.
  void stop();

 private:
  struct Encoded {
    std::mutex mutex;
    int64_t serial = 0;
    std::map<int, std::shared_ptr<const std::string>> by_side;
  };

  WarningSink warn_;
  std::vector<CameraOptions> given_;
  std::filesystem::path zones_file_;
  std::mutex zones_mutex_;
  std::deque<Encoded> encoded_;
  std::optional<Watch> watch_;
};

}  // namespace l1face::server
