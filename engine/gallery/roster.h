// The enrolled people in memory: what faces are matched against. It only grows, and any number of threads may
// read it while one adds.
#pragma once

#include <l1face/index.h>

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/core/forks.h"
#include "engine/gallery/lasting_id.h"
#include "engine/gallery/repeat_counter.h"

namespace l1face {

class Roster {
 public:
  /// One template each of the first people. They show how alike different people are to the embedder.
  using Sample = std::map<int64_t, std::vector<float>>;
  static constexpr size_t kMaxSample = 200;

  explicit Roster(size_t dim) : index_(dim) {}

  /// A person comes before their templates, so that whoever finds one can name it.
  void add_person(int64_t id, std::string_view name) {
    const std::lock_guard lock(*mutex_);
    people_[id].name = name;
  }

  /// A person has one lasting id of their own, and those of whoever was merged into them.
  void add_lasting_id(int64_t person, int64_t lasting_id, bool is_own) {
    const std::lock_guard lock(*mutex_);
    owners_[lasting_id] = person;
    ids_digest_ += (static_cast<uint64_t>(lasting_id) ^ (person * kChecksumMixer)) * kChecksumMixer;
    if (int64_t& known = people_[person].lasting_id; is_own || known == 0) known = lasting_id;
  }

  void add(std::span<const int64_t> ids, std::span<const float> vectors) {
    const std::lock_guard lock(*mutex_);
    index_.add(ids, vectors);
    for (size_t i = 0; i < ids.size(); ++i) {
      const std::span<const float> vector = vectors.subspan(i * index_.dim(), index_.dim());
      newest_checksum_ = checksum_of(vector);
      digest_ = (digest_ ^ newest_checksum_) * kChecksumMixer + ids[i];
      earlier_rows_.push_back(std::exchange(people_[ids[i]].last_row, earlier_rows_.size()));
      if (earlier_rows_.back() == kNoRow) ++people_with_templates_;
      repeats_.add(ids[i], vector);
      if (sample_.size() < kMaxSample) sample_.try_emplace(ids[i], vector.begin(), vector.end());
    }
  }

  /// Every template, under its person's id.
  const Index& index() const { return index_; }
  /// The number of templates.
  size_t size() const { return index_.size(); }

  /// The same without those that reach this cosine with one that their person got shortly before.
  size_t size_without_repeats(float cosine) const {
    const std::lock_guard lock(*mutex_);
    return earlier_rows_.size() - repeats_.count_from(cosine);
  }

  /// Of unit length, the newest first.
  std::vector<std::vector<float>> templates_of(int64_t person) const {
    const std::lock_guard lock(*mutex_);
    std::vector<std::vector<float>> units;
    const auto found = people_.find(person);
    for (uint32_t row = found != people_.end() ? found->second.last_row : kNoRow; row != kNoRow;
         row = earlier_rows_[row])
      units.push_back(index_.row(row));
    return units;
  }

  /// The number of those who have a template.
  size_t people() const {
    const std::lock_guard lock(*mutex_);
    return people_with_templates_;
  }

  /// Empty for an id that is nobody's. It lasts as long as the roster.
  std::string_view name(int64_t id) const {
    const std::lock_guard lock(*mutex_);
    const auto found = people_.find(id);
    return found != people_.end() ? found->second.name : std::string_view();
  }

  /// What indexes and histories know the person by. Unlike their id here, it outlasts merging and export. 0 for nobody.
  int64_t lasting_id(int64_t person) const {
    const std::lock_guard lock(*mutex_);
    const auto found = people_.find(person);
    return found != people_.end() ? found->second.lasting_id : 0;
  }

  /// The other way. Index::kNoId if it is nobody's.
  int64_t owner_of(int64_t lasting_id) const {
    const std::lock_guard lock(*mutex_);
    const auto found = owners_.find(lasting_id);
    return found != owners_.end() ? found->second : Index::kNoId;
  }

  /// Equal for two rosters that give the same ids for the same faces and lasting ids. Names do not count.
  uint64_t digest() const {
    const std::lock_guard lock(*mutex_);
    return digest_ ^ ids_digest_;
  }

  int64_t newest_checksum() const {
    const std::lock_guard lock(*mutex_);
    return newest_checksum_;
  }

  Sample sample() const {
    const std::lock_guard lock(*mutex_);
    return sample_;
  }

  /// How far it has read its gallery. Only whoever adds uses these.
  int64_t edition = 0;
  int64_t last_person = 0;
  int64_t last_template = 0;

 private:
  static constexpr uint32_t kNoRow = UINT32_MAX;

  struct Entry {
    std::string name;
    int64_t lasting_id = 0;
    uint32_t last_row = kNoRow;
  };

  Index index_;
  std::unique_ptr<BriefMutex> mutex_ = std::make_unique<BriefMutex>();
  std::unordered_map<int64_t, Entry> people_;
  std::unordered_map<int64_t, int64_t> owners_;
  size_t people_with_templates_ = 0;
  std::vector<uint32_t> earlier_rows_;  ///< For each of the index's rows, its person's one before.
  Sample sample_;
  RepeatCounter repeats_;
  int64_t newest_checksum_ = 0;
  uint64_t digest_ = 0;
  uint64_t ids_digest_ = 0;
};

}  // namespace l1face
