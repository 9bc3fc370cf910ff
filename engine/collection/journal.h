// Makes the steps of one change to a gallery and an index, and remembers how to take them back. It needs the mirror's
// turn throughout.
#pragma once

#include "engine/collection/mirror.h"

namespace l1face {

class Journal {
 public:
  /// Makes a step with another journal.
  using Inverse = std::function<void(Journal&)>;

  Journal(WatchedGallery& gallery, Mirror& mirror) : gallery_(gallery), mirror_(mirror) {}

  void edit_index(const IndexEdit& edit);
  /// Runs `change`, which may add, remove and move the templates of these people by any means.
  void edit_templates(const std::vector<std::string>& names, const std::function<void()>& change);
  /// The groups that are named after the person stay so. Returns whether the person is still enrolled.
  bool remove_templates(const std::string& name, const std::function<bool(const Template&)>& is_meant);
  void rename(const std::string& name, const std::string& new_name);
  void set_hidden(const std::string& name, bool hidden);
  /// For a scan that was changed in a way that cannot be taken back.
  void touch(int64_t scan) { scans_.insert(scan); }

  /// The latest first.
  std::vector<Inverse> inverses() const { return {inverses_.rbegin(), inverses_.rend()}; }
  /// Reads again whatever the steps have touched, and publishes it. If time allows, other files follow, those of
  /// `first` before the rest.
  void show(std::span<const uint32_t> first = {});

 private:
  /// By name and source.
  using Templates = std::map<std::pair<std::string, std::string>, Template>;

  Templates templates_of(const std::vector<std::string>& names) const;
  void edit_person(const std::string& name, const std::function<void(GalleryDatabase&)>& change);
  void restore(const std::vector<std::string>& names, const Templates& gone, const Templates& come);

  WatchedGallery& gallery_;
  Mirror& mirror_;
  std::vector<Inverse> inverses_;
  std::set<int64_t> scans_;
  std::set<int64_t> losers_;  ///< The people who have lost templates.
};

}  // namespace l1face
