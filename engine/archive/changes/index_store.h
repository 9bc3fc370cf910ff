// A scan index as one of a gallery's stores: erasing faces from it, lifting that, and moving it to another pack.
#pragma once

#include <l1face/archive_options.h>

#include "engine/archive/questions/catalogue.h"
#include "engine/people/face_store.h"

namespace l1face {

class IndexStore final : public FaceStore {
 public:
  explicit IndexStore(std::shared_ptr<ScanIndex> index) : index_(std::move(index)) {}

  sqlite::Database& database() override { return index_->database(); }
  bool is_history() const override { return false; }
  /// The tracks in the same places of other scans go too, and no later scan stores any of them again.
  StoreReport erase(const Sought& sought, Erasing erasing, const ProgressSink& progress) override;
  /// The same for the faces that the catalogue, which is of this index, shows as that stranger.
  StoreReport erase_stranger(Catalogue& catalogue, int64_t number, Erasing erasing);
  void erase_known_as(const std::set<int64_t>& ids) override;
  /// One that is stopped goes on from there next time.
  size_t migrate(Stills& stills, int threads, const ProgressSink& progress) override;

  /// The latest first.
  std::vector<Erasure> erasures();
  /// In these pictures, or else in all. Returns how many pictures are then due to be scanned again.
  size_t lift(int64_t erasure, std::span<const int64_t> pictures);

 private:
  /// Tracks' ids by their numbers, by scan.
  using TrackSet = std::map<int64_t, std::map<int64_t, int64_t>>;

  TrackSet tracks_of(Catalogue& catalogue, Who who, std::span<const int64_t> scans, const ProgressSink& progress);
  /// `change` is that of the erasure, or 0 to count alone.
  StoreReport erase(const TrackSet& tracks, int64_t change);
  /// Returns how many that were. They have no vector of that embedder yet.
  size_t embed_next_crops(Stills& stills, int threads, int64_t& last_track);

  std::shared_ptr<ScanIndex> index_;
};

}  // namespace l1face
