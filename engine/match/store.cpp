#include "engine/match/store.h"

#include <l1face/index.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "engine/match/unit_vector.h"

namespace l1face::match {
namespace {

using simd::kBlockFaces;

/// From this many faces on, more of the same kind no longer improve the fit.
constexpr size_t kSettledSize = 16384;

}  // namespace

Store::Store(size_t dim, const simd::MatchKernels& kernels)
    : kernels_(kernels), dim_(dim), sign_code_(dim), centre_(round_up(dim, simd::kDimStep)), sum_(dim) {}

size_t Store::memory_bytes() const {
  return ids_.capacity() + vectors_.capacity() + blocks_.capacity() + codes_[0].capacity() + codes_[1].capacity();
}

float* Store::trailer(size_t face) {
  uint8_t* end_of_values = blocks_.data() + face / kBlockFaces * block_bytes() + width() * kBlockFaces;
  return reinterpret_cast<float*>(end_of_values) + face % kBlockFaces;
}

void Store::reserve(size_t faces) {
  ids_.reserve(faces * sizeof(int64_t));
  vectors_.reserve(faces * width() * sizeof(float));
  blocks_.reserve(ceil_div(faces, kBlockFaces) * block_bytes());
  for (const Length length : {Length::glance, Length::whole}) {
    codes_[static_cast<size_t>(length)].reserve(ceil_div(faces, simd::kCodeBlockFaces) * code_block_bytes(length));
  }
}

void Store::add(std::span<const int64_t> ids, std::span<const float> vectors) {
  reserve(size_ + ids.size());
  for (size_t row = 0; row < ids.size(); ++row) {
    normalise(kernels_, vectors.subspan(row * dim_, dim_), writable_vector(size_ + row), "vector", row);
  }
  std::ranges::copy(ids, ids_.data<int64_t>() + size_);
  admit(ids.size());
}

void Store::restore(size_t count, const std::function<void(int64_t* ids, float* vectors)>& fill) {
  reserve(size_ + count);
  fill(ids_.data<int64_t>() + size_, writable_vector(size_));
  admit(count);
}

void Store::admit(size_t count) noexcept {
  size_t first_stale = size_;
  size_ += count;
  added_since_fit_ += count;
  for (size_t face = first_stale; face < size_; ++face) {
    for (size_t i = 0; i < dim_; ++i) sum_[i] += vector(face)[i];
  }
  if (should_refit()) {
    refit();
    first_stale = 0;
  }
  for (size_t face = first_stale; face < size_; ++face) encode(face);
  for (size_t face = size_; face % kBlockFaces != 0; ++face) mark_vacant(face);
}

void Store::erase(size_t face) {
  for (size_t i = 0; i < dim_; ++i) sum_[i] -= vector(face)[i];
  if (face != --size_) {
    ids_.data<int64_t>()[face] = id(size_);
    std::copy_n(vector(size_), width(), writable_vector(face));
    encode(face);
  }
  mark_vacant(size_);
  fitted_size_ = std::min(fitted_size_, size_);
}

// A refit encodes every face again, so it waits until as many have come as it last saw: a constant cost a face.
// A large index does it only if its faces have moved away from the centre.
bool Store::should_refit() const {
  if (size_ == 0 || added_since_fit_ < fitted_size_) return false;
  double drift = 0;
  double spread = 1;
  for (size_t i = 0; i < dim_; ++i) {
    const double mean = sum_[i] / static_cast<double>(size_);
    drift += (mean - centre_[i]) * (mean - centre_[i]);
    spread -= mean * mean;
  }
  return fitted_size_ < kSettledSize || drift > 0.01 * spread;
}

void Store::refit() {
  for (size_t i = 0; i < dim_; ++i) centre_[i] = static_cast<float>(sum_[i] / static_cast<double>(size_));
  radius_ = std::sqrt(std::max(1 - kernels_.dot(centre(), centre(), width()), 0.0F));
  fitted_size_ = size_;
  added_since_fit_ = 0;
  longest_values_ = 0;
  longest_error_ = 0;
}

void Store::encode(size_t face) {
  alignas(kCacheLine) std::array<int8_t, Index::kMaxDim> values;
  const simd::Rounding rounding = kernels_.round(vector(face), centre(), width(), 127, values.data());
  longest_values_ = std::max(longest_values_, rounding.values_length);
  longest_error_ = std::max(longest_error_, rounding.error_length);
  uint8_t* lane = blocks_.data() + face / kBlockFaces * block_bytes() + face % kBlockFaces * 4;
  for (size_t i = 0; i < width(); i += 4) {
    uint32_t four = 0;
    std::memcpy(&four, &values[i], 4);
    four ^= 0x80808080;  // Adds 128 to each.
    std::memcpy(lane + i * kBlockFaces, &four, 4);
  }
  encode_signs(face);
  trailer(face)[0] = rounding.scale;
  trailer(face)[kBlockFaces] =
      kernels_.dot(vector(face), centre(), width()) - kernels_.dot(centre(), centre(), width());
}

void Store::encode_signs(size_t face) {
  using simd::kCodeBlockFaces;
  std::array<uint8_t, SignCode::kMaxBytes> code;
  sign_code_.encode(vector(face), centre(), code.data());
  for (const Length length : {Length::glance, Length::whole}) {
    uint8_t* block = codes_[static_cast<size_t>(length)].data() + face / kCodeBlockFaces * code_block_bytes(length);
    for (size_t i = 0; i < sign_code_.bytes(length); ++i) block[i * kCodeBlockFaces + face % kCodeBlockFaces] = code[i];
  }
}

void Store::mark_vacant(size_t face) { trailer(face)[kBlockFaces] = -INFINITY; }

}  // namespace l1face::match
