// The enrolled people in memory: what faces are matched against. It only grows, and any number of threads may
// read it while one adds.
#pragma once

#include <l1face/index.h>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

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
    names_.try_emplace(id, name);
  }

  void add(std::span<const int64_t> ids, std::span<const float> vectors) {
    index_.add(ids, vectors);
    const std::lock_guard lock(*mutex_);
    for (size_t i = 0; i < ids.size(); ++i) {
      const std::span<const float> vector = vectors.subspan(i * index_.dim(), index_.dim());
      marks_.push_back({mark_of(vector), ids[i]});
      digest_ = (digest_ ^ marks_.back().value) * kMixer + ids[i];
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
    return marks_.size() - repeats_.count_from(cosine);
  }

  size_t people() const {
    const std::lock_guard lock(*mutex_);
    return names_.size();
  }

  /// Empty for an id that is nobody's. It lasts as long as the roster.
  std::string_view name(int64_t id) const {
    const std::lock_guard lock(*mutex_);
    const auto found = names_.find(id);
    return found != names_.end() ? found->second : std::string_view();
  }

  /// Reads every name. Index::kNoId if it is nobody's.
  int64_t id_of(std::string_view name) const {
    const std::lock_guard lock(*mutex_);
    const auto found = std::ranges::find_if(names_, [&](const auto& entry) { return entry.second == name; });
    return found != names_.end() ? found->first : Index::kNoId;
  }

  /// Equal for two rosters that give the same ids for the same faces. Names do not count.
  uint64_t digest() const {
    const std::lock_guard lock(*mutex_);
    return digest_;
  }

  /// A mark stands for one template, and through it for a person. Unlike an id, it survives merging, and exporting to
  /// another gallery. These are the marks of a person's oldest few templates.
  std::vector<int64_t> marks_of(int64_t id) const {
    constexpr size_t kEnough = 8;  // One of them outlasts the removal of several.
    const std::lock_guard lock(*mutex_);
    std::vector<int64_t> found;
    for (const Mark& mark : marks_) {
      if (mark.id == id && found.size() < kEnough) found.push_back(mark.value);
    }
    return found;
  }

  /// Requires a template.
  int64_t newest_mark() const {
    const std::lock_guard lock(*mutex_);
    return marks_.back().value;
  }

  /// Everyone who has a template with one of these marks.
  std::set<int64_t> owners_of(std::span<const int64_t> marks) const {
    std::set<int64_t> owners;
    if (marks.empty()) return owners;
    const std::lock_guard lock(*mutex_);
    for (const Mark& mark : marks_) {
      if (std::ranges::count(marks, mark.value) != 0) owners.insert(mark.id);
    }
    return owners;
  }

  /// For each of these marks that anyone has, who got it first.
  std::map<int64_t, int64_t> first_owners(const std::set<int64_t>& marks) const {
    std::map<int64_t, int64_t> owners;
    if (marks.empty()) return owners;
    const std::lock_guard lock(*mutex_);
    for (const Mark& mark : marks_) {
      if (marks.contains(mark.value)) owners.try_emplace(mark.value, mark.id);
    }
    return owners;
  }

  /// Scan indexes store it, as docs/formats.md says.
  static int64_t mark_of(std::span<const float> vector) {
    uint64_t sum = 0;
    for (const float value : vector) sum = (sum ^ std::bit_cast<uint32_t>(value)) * kMixer;
    return static_cast<int64_t>(sum);
  }

  Sample sample() const {
    const std::lock_guard lock(*mutex_);
    return sample_;
  }

  /// The last rows of its gallery that it holds. Only whoever adds uses these.
  int64_t last_person = 0;
  int64_t last_template = 0;

 private:
  static constexpr uint64_t kMixer = 0x100000001B3;

  struct Mark {
    int64_t value;
    int64_t id;
  };

  Index index_;
  std::unique_ptr<std::mutex> mutex_ = std::make_unique<std::mutex>();
  std::unordered_map<int64_t, std::string> names_;
  Sample sample_;
  std::vector<Mark> marks_;
  RepeatCounter repeats_;
  uint64_t digest_ = 0;
};

}  // namespace l1face
