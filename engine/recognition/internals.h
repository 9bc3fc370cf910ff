// What lies behind Models and a Gallery.
#pragma once

#include <l1face/recognizer.h>

#include "engine/gallery/watched_gallery.h"
#include "engine/vision/stills.h"
#include "models/locate.h"

namespace l1face {

class History;
class VisitLog;

struct Models::State {
  State(Pack pack, const LoadOptions& options) : networks(std::move(pack), options) {}

  const FaceModels networks;
  Stills stills{networks};
};

/// The histories that are open with one gallery. They may be in memory, or hold visits that are not written yet.
class OpenHistories {
 public:
  void add(std::weak_ptr<VisitLog> log);
  std::vector<std::shared_ptr<VisitLog>> all();

 private:
  BriefMutex mutex_;
  std::vector<std::weak_ptr<VisitLog>> logs_;
  AfterFork in_child_{[this] { logs_.clear(); }};  ///< Their threads are gone.
};

struct Internals {
  /// `get` and `reference` may be null.
  static std::shared_ptr<Models::State> load(const ModelOptions& options, HttpGet get,
                                             const ReferenceLoader& reference);
  static const FaceModels& networks(const Models& models) { return models.state_->networks; }
  static Stills& stills(const Models& models) { return models.state_->stills; }
  static WatchedGallery& people(const GalleryFile& gallery) { return *gallery.people_; }
  static OpenHistories& histories(const GalleryFile& gallery) { return *gallery.histories_; }
  /// It keeps the history open.
  static std::shared_ptr<VisitLog> log(const History& history);
  /// As the file is now.
  static std::shared_ptr<const Roster> fresh_roster(const Gallery& gallery) {
    if (!people(gallery).try_refresh({})) people(gallery).refresh();
    return people(gallery).roster();
  }
};

/// A gallery's people for each frame of a stream, which must not stand still while the file is locked.
class StreamRoster {
 public:
  /// As the file is now, unless that takes more than a brief wait. After such a wait, none follows until it is free.
  std::shared_ptr<const Roster> of(const Gallery& gallery) {
    constexpr std::chrono::milliseconds kLongestWait{100};
    WatchedGallery& people = Internals::people(gallery);
    is_behind_ = !people.try_refresh(is_behind_ ? std::chrono::milliseconds() : kLongestWait);
    return people.roster();
  }

 private:
  bool is_behind_ = false;
};

/// A damaged file is only a warning, so that calibrating can replace it.
void adopt_user_calibration(Pack& pack, const WarningSink& warn);

Error no_gallery(const std::filesystem::path& file);

/// With the defaults from the environment filled in.
std::string pack_choice(const ModelOptions& options);
LocateOptions locate_options(const ModelOptions& options);

}  // namespace l1face
