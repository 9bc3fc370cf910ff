// A collection's contents, kept in step with its two files. The editor and the follower take turns with it, and each
// turn may publish a new Overview. A file whose faces may have changed is stale, and keeps the old ones until it is
// read.
#pragma once

#include "engine/archive/catalogue.h"
#include "engine/collection/index_link.h"
#include "engine/collection/overview.h"
#include "engine/collection/sharing.h"
#include "engine/gallery/watched_gallery.h"
#include "engine/vision/stills.h"

namespace l1face {

/// What all parts of a collection work with. It must outlive them.
struct CollectionSetup {
  Stills& stills;
  WatchedGallery& gallery;
  std::filesystem::path index;
  NamingOptions naming;

  IndexLink link() const;
  /// With the gallery as it was last read.
  Catalogue catalogue(ScanIndex& opened) const;
};

class Mirror {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Mirror(const CollectionSetup& setup);

  /// Any thread may call this. All else needs the turn.
  std::shared_ptr<const Overview> overview() const { return overview_.get(); }
  [[nodiscard]] std::unique_lock<FairMutex> turn() { return std::unique_lock(turn_); }

  /// Takes in the gallery as it is now, and an index that has come or gone.
  void look();
  bool has_index() const { return catalogue_.has_value(); }
  /// Throws Errc::not_found without an index.
  Catalogue& catalogue();
  /// Whether anyone else has written to the index since this was last asked.
  bool take_news_of_index();
  /// Goes up when the tracks that stand for groups may have changed.
  int64_t grouping() const { return grouping_; }

  /// With `is_news`, every file becomes stale. Otherwise, the list differs only in its days.
  void set_files(std::shared_ptr<const FileList> files, bool is_news);
  /// Whether places in this list are its own.
  bool holds(const FileList& files) const { return &files == contents_.files.get(); }
  /// Call it after writing through catalogue().
  void note_edit(bool regroups);
  void read(std::span<const size_t> places);
  /// Reads stale files, those of `first` before the others, until they or the time run out.
  void catch_up(Clock::duration patience, std::span<const uint32_t> first = {});
  bool is_stale() const { return stale_count_ > 0; }
  /// Whether the overview has the people and the files that it has.
  bool is_shown() const { return overview()->people == contents_.people && holds(*overview()->files); }
  /// Does nothing if nothing has changed.
  void publish();

 private:
  void make_stale();

  const CollectionSetup& setup_;
  FairMutex turn_;
  Latest<Overview> overview_;

  IndexLink link_;
  std::shared_ptr<ScanIndex> index_;
  std::optional<Catalogue> catalogue_;
  std::optional<int64_t> gallery_serial_;
  uint64_t gallery_digest_ = 0;
  std::optional<int64_t> index_revision_;
  int64_t grouping_ = 0;

  Contents contents_;
  bool has_changed_ = true;
  bool has_files_ = false;
  std::vector<bool> stale_;
  size_t stale_count_ = 0;
  size_t next_ = 0;  ///< Where catching up goes on, so that no file is always the last.
};

}  // namespace l1face
