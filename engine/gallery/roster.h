// The enrolled people in memory: what faces are matched against. It only grows, and any number of threads may
// read it while one adds.
#pragma once

#include <l1face/index.h>

#include <algorithm>
#include <map>
#include <memory>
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

  explicit Roster(size_t dim) : shared_(std::make_shared<Shared>(dim)) {}
  Roster(Roster&&) = default;
  Roster& operator=(Roster&&) = default;

  /// The same people, of whom these have another name there. Whatever is added to either is in both.
  Roster with_names(std::map<int64_t, std::string> names) const {
    Roster renamed(*this);
    names.merge(renamed.new_names_);
    renamed.new_names_ = std::move(names);
    return renamed;
  }

  /// A person comes before their templates, so that whoever finds one can name it.
  void add_person(int64_t id, std::string_view name) {
    const std::lock_guard lock(shared_->mutex);
    shared_->people[id].name = name;
  }

  /// A person has one lasting id of their own, and those of whoever was merged into them.
  void add_lasting_id(int64_t person, int64_t lasting_id, bool is_own) {
    const std::lock_guard lock(shared_->mutex);
    shared_->owners[lasting_id] = person;
    shared_->ids_digest += (static_cast<uint64_t>(lasting_id) ^ (person * kChecksumMixer)) * kChecksumMixer;
    if (int64_t& known = shared_->people[person].lasting_id; is_own || known == 0) known = lasting_id;
  }

  void add(std::span<const int64_t> ids, std::span<const float> vectors) {
    const std::lock_guard lock(shared_->mutex);
    shared_->index.add(ids, vectors);
    for (size_t i = 0; i < ids.size(); ++i) {
      const std::span<const float> vector = vectors.subspan(i * shared_->index.dim(), shared_->index.dim());
      shared_->newest_checksum = checksum_of(vector);
      shared_->digest = (shared_->digest ^ shared_->newest_checksum) * kChecksumMixer + ids[i];
      shared_->earlier_rows.push_back(std::exchange(shared_->people[ids[i]].last_row, shared_->earlier_rows.size()));
      if (shared_->earlier_rows.back() == kNoRow) ++shared_->people_with_templates;
      shared_->repeats.add(ids[i], vector);
      if (shared_->sample.size() < kMaxSample) shared_->sample.try_emplace(ids[i], vector.begin(), vector.end());
    }
  }

  /// Every template, under its person's id.
  const Index& index() const { return shared_->index; }
  /// The number of templates.
  size_t size() const { return shared_->index.size(); }

  /// The same without those that reach this cosine with one that their person got shortly before.
  size_t size_without_repeats(float cosine) const {
    const std::lock_guard lock(shared_->mutex);
    return shared_->earlier_rows.size() - shared_->repeats.count_from(cosine);
  }

  /// Of unit length, the newest first.
  std::vector<std::vector<float>> templates_of(int64_t person) const {
    const std::lock_guard lock(shared_->mutex);
    std::vector<std::vector<float>> units;
    const auto found = shared_->people.find(person);
    for (uint32_t row = found != shared_->people.end() ? found->second.last_row : kNoRow; row != kNoRow;
         row = shared_->earlier_rows[row])
      units.push_back(shared_->index.row(row));
    return units;
  }

  /// The number of those who have a template.
  size_t people() const {
    const std::lock_guard lock(shared_->mutex);
    return shared_->people_with_templates;
  }

  /// Empty for an id that is nobody's. It lasts as long as the roster.
  std::string_view name(int64_t id) const {
    if (const auto renamed = new_names_.find(id); renamed != new_names_.end()) return renamed->second;
    const std::lock_guard lock(shared_->mutex);
    const auto found = shared_->people.find(id);
    return found != shared_->people.end() ? found->second.name : std::string_view();
  }

  /// What indexes and histories know the person by. Unlike their id here, it outlasts merging and export. 0 for nobody.
  int64_t lasting_id(int64_t person) const {
    const std::lock_guard lock(shared_->mutex);
    const auto found = shared_->people.find(person);
    return found != shared_->people.end() ? found->second.lasting_id : 0;
  }

  /// The other way. Index::kNoId if it is nobody's.
  int64_t owner_of(int64_t lasting_id) const {
    const std::lock_guard lock(shared_->mutex);
    const auto found = shared_->owners.find(lasting_id);
    return found != shared_->owners.end() ? found->second : Index::kNoId;
  }

  /// Equal for two rosters that give the same ids for the same faces and lasting ids. Names do not count.
  uint64_t digest() const {
    const std::lock_guard lock(shared_->mutex);
    return shared_->digest ^ shared_->ids_digest;
  }

  int64_t newest_checksum() const {
    const std::lock_guard lock(shared_->mutex);
    return shared_->newest_checksum;
  }

  Sample sample() const {
    const std::lock_guard lock(shared_->mutex);
    return shared_->sample;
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

  struct Shared {
    explicit Shared(size_t dim) : index(dim) {}

    Index index;
    BriefMutex mutex;
    std::unordered_map<int64_t, Entry> people;
    std::unordered_map<int64_t, int64_t> owners;
    size_t people_with_templates = 0;
    std::vector<uint32_t> earlier_rows;  ///< For each of the index's rows, its person's one before.
    Sample sample;
    RepeatCounter repeats;
    int64_t newest_checksum = 0;
    uint64_t digest = 0;
    uint64_t ids_digest = 0;
  };

  Roster(const Roster&) = default;

  std::shared_ptr<Shared> shared_;
  std::map<int64_t, std::string> new_names_;
};

}  // namespace l1face
