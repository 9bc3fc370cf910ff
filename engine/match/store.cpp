#include "engine/match/store.h"

#include <l1face/error.h>

#include <algorithm>

#include "engine/match/id_set.h"
#include "engine/match/unit_vector.h"

namespace l1face::match {

Store::Store(size_t dim, const simd::Kernels& kernels)
    : kernels_(kernels),
      dim_(dim),
      width_(round_up(dim, simd::kDimStep)),
      vectors_(width_),
      codes_(std::make_unique<Codes>(kernels, Fit{AlignedVector<float>(width_)})),
      sum_(dim) {}

size_t Store::memory_bytes() const {
  return ids_.memory_bytes() + vectors_.memory_bytes() + codes_->memory_bytes() +
         (id_table_ ? id_table_->memory_bytes() : 0);
}

void Store::make_id_table() {
  if (!id_table_) id_table_.emplace(ids());
}

std::vector<uint32_t> Store::faces_of(std::span<const int64_t> wanted) const {
  constexpr size_t kIdsReadInALookUp = 8;
  if (id_table_ && wanted.size() * kIdsReadInALookUp < size_) return id_table_->faces_of(ids(), wanted);
  const IdSet set(wanted);
  std::vector<uint32_t> faces;
  for (uint32_t face = 0; face < size_; ++face) {
    if (set.contains(id(face))) faces.push_back(face);
  }
  return faces;
}

void Store::reserve(size_t faces) {
  if (faces >= UINT32_MAX) throw Error(Errc::limit_exceeded, "an index holds fewer than 2^32 templates");
  ids_.reserve(faces);
  vectors_.reserve(faces);
  if (id_table_) id_table_->reserve(ids(), faces);
}

void Store::add(std::span<const int64_t> ids, std::span<const float> vectors) {
  reserve(size_ + ids.size());
  for (size_t row = 0; row < ids.size(); ++row) {
    normalise(kernels(), vectors.subspan(row * dim_, dim_), vectors_.at(size_ + row), "vector", row);
  }
  std::ranges::copy(ids, ids_.at(size_));
  admit(ids.size());
}

void Store::admit(size_t count) {
  const size_t faces = size_ + count;
  const std::span rows(vector(0), faces * width_);
  std::vector<double> sum = sum_;
  for (size_t face = size_; face < faces; ++face) {
    for (size_t i = 0; i < dim_; ++i) sum[i] += vector(face)[i];
  }
  if (should_refit(faces, sum)) {
    AlignedVector<float> mean(width_);
    for (size_t i = 0; i < dim_; ++i) mean[i] = static_cast<float>(sum[i] / static_cast<double>(faces));
    auto codes = std::make_unique<Codes>(kernels_, Fit::of(kernels(), rows, std::move(mean)));
    codes->reserve(faces);
    codes_ = std::move(codes);
    codes_->encode(0, rows);
    fitted_size_ = faces;
    added_since_fit_ = 0;
  } else {
    codes_->reserve(faces);
    codes_->encode(size_, rows.subspan(size_ * width_));
    added_since_fit_ += count;
  }
  sum_ = std::move(sum);
  size_ = faces;
  if (!id_table_) return;
  for (size_t face = faces - count; face < faces; ++face) id_table_->link(ids(), face);
}

// A refit encodes every face again, so it waits until as many have come as it last saw: a constant cost a face.
// A large index does it only if its faces have moved away from the centre.
bool Store::should_refit(size_t faces, std::span<const double> sum) const {
  if (faces == 0 || added_since_fit_ + faces - size_ < fitted_size_) return false;
  double drift = 0;
  double spread = 1;
  for (size_t i = 0; i < dim_; ++i) {
    const double mean = sum[i] / static_cast<double>(faces);
    drift += (mean - basis().centre()[i]) * (mean - basis().centre()[i]);
    spread -= mean * mean;
  }
  return fitted_size_ < kSettledSize || drift > 0.01 * spread;
}

size_t Store::remove(std::span<const int64_t> ids) { return erase(faces_of(ids)); }

size_t Store::replace(int64_t id, std::span<const float> vectors) {
  std::vector<uint32_t> earlier = faces_of({&id, 1});
  add(std::vector(vectors.size() / dim_, id), vectors);
  return erase(std::move(earlier));
}

size_t Store::erase(std::vector<uint32_t> faces) {
  std::ranges::sort(faces);
  faces.erase(std::ranges::unique(faces).begin(), faces.end());
  const size_t left = size_ - faces.size();
  const std::span refilled(faces.begin(), std::ranges::lower_bound(faces, left));
  if (id_table_) {
    std::vector<uint32_t> changed(refilled.begin(), refilled.end());
    for (size_t face = left; face < size_; ++face) changed.push_back(face);
    id_table_->unlink(ids(), changed);
  }
  for (size_t i = faces.size(); i-- > 0;) {
    const size_t face = faces[i];
    for (size_t value = 0; value < dim_; ++value) sum_[value] -= vector(face)[value];
    --size_;
    ids_.erase(face, size_);
    vectors_.erase(face, size_);
    codes_->erase(face, size_);
  }
  if (id_table_) {
    for (const uint32_t face : refilled) id_table_->link(ids(), face);
  }
  fitted_size_ = std::min(fitted_size_, size_);
  return faces.size();
}

}  // namespace l1face::match
