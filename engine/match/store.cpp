#include "engine/match/store.h"

#include <l1face/index.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "engine/match/unit_vector.h"

namespace l1face::match {
namespace {

using simd::kBlockFaces;

/// Faces that share one reading of the axes.
constexpr size_t kEncodedTogether = 12;
/// A sign code has a bit for each of the axes that hold this share of the faces' variance. Fewer are quicker to scan,
/// and let more faces through.
constexpr float kCodedShare = 0.88F;
constexpr size_t kFewestSignBits = 96;
constexpr size_t kGlanceBits = 128;

/// For each Length.
std::array<SignCode, 2> sign_codes_for(const Basis& basis) {
  const std::span variances = basis.variances();
  if (variances.empty()) return {};
  size_t inputs = variances.size();
  if (basis.is_principal()) {
    const auto variance_in = [&](size_t axes) { return std::reduce(variances.begin(), variances.begin() + axes); };
    while (inputs > kFewestSignBits && variance_in(inputs - 32) >= kCodedShare * variance_in(variances.size()))
      inputs -= 32;
  }
  const SignCode whole(inputs, std::clamp(inputs, kFewestSignBits, SignCode::kMaxBits), variances);
  if (2 * inputs < 3 * kGlanceBits) return {SignCode(), whole};
  return {SignCode(basis.is_principal() ? kGlanceBits : inputs, kGlanceBits, variances), whole};
}

}  // namespace

Store::Store(size_t dim, const simd::Kernels& kernels)
    : kernels_(kernels),
      dim_(dim),
      centre_(round_up(dim, simd::kDimStep)),
      axis_codes_(kernels.match, basis_, centre_.size()),
      sum_(dim) {}

size_t Store::memory_bytes() const {
  return ids_.size() + vectors_.size() + blocks_.size() + codes_[0].size() + codes_[1].size() + basis_.memory_bytes() +
         axis_codes_.memory_bytes();
}

float* Store::trailer(size_t face) {
  uint8_t* end_of_values = blocks_.data() + face / kBlockFaces * block_bytes() + width() * kBlockFaces;
  return reinterpret_cast<float*>(end_of_values) + face % kBlockFaces;
}

void Store::reserve(size_t faces) {
  ids_.reserve(faces * sizeof(int64_t));
  vectors_.reserve(faces * width() * sizeof(float));
  blocks_.reserve(ceil_div(faces, kBlockFaces) * block_bytes());
  reserve_codes(faces, basis_, sign_codes_);
}

void Store::reserve_codes(size_t faces, const Basis& basis, const std::array<SignCode, 2>& sign_codes) {
  for (size_t i = 0; i < codes_.size(); ++i)
    codes_[i].reserve(round_up(faces, simd::kCodeBlockFaces) * sign_codes[i].bytes());
  if (basis.is_principal()) axis_codes_.reserve(faces);
}

void Store::add(std::span<const int64_t> ids, std::span<const float> vectors) {
  reserve(size_ + ids.size());
  for (size_t row = 0; row < ids.size(); ++row) {
    normalise(kernels(), vectors.subspan(row * dim_, dim_), writable_vector(size_ + row), "vector", row);
  }
  std::ranges::copy(ids, ids_.data<int64_t>() + size_);
  admit(ids.size());
}

void Store::restore(size_t count, const std::function<void(int64_t* ids, float* vectors)>& fill) {
  reserve(size_ + count);
  fill(ids_.data<int64_t>() + size_, writable_vector(size_));
  admit(count);
}

void Store::admit(size_t count) {
  const size_t faces = size_ + count;
  std::vector<double> sum = sum_;
  for (size_t face = size_; face < faces; ++face) {
    for (size_t i = 0; i < dim_; ++i) sum[i] += vector(face)[i];
  }
  const bool refits = should_refit(faces, sum);
  if (refits) refit(faces, sum);
  encode(refits ? 0 : size_, faces);
  for (size_t face = faces; face % kBlockFaces != 0; ++face) mark_vacant(face);
  added_since_fit_ = refits ? 0 : added_since_fit_ + count;
  sum_ = std::move(sum);
  size_ = faces;
}

void Store::erase(size_t face) {
  for (size_t i = 0; i < dim_; ++i) sum_[i] -= vector(face)[i];
  if (face != --size_) {
    ids_.data<int64_t>()[face] = id(size_);
    std::copy_n(vector(size_), width(), writable_vector(face));
    encode(face, face + 1);
  }
  mark_vacant(size_);
  fitted_size_ = std::min(fitted_size_, size_);
}

// A refit encodes every face again, so it waits until as many have come as it last saw: a constant cost a face.
// A large index does it only if its faces have moved away from the centre.
bool Store::should_refit(size_t faces, std::span<const double> sum) const {
  if (faces == 0 || added_since_fit_ + faces - size_ < fitted_size_) return false;
  double drift = 0;
  double spread = 1;
  for (size_t i = 0; i < dim_; ++i) {
    const double mean = sum[i] / static_cast<double>(faces);
    drift += (mean - centre_[i]) * (mean - centre_[i]);
    spread -= mean * mean;
  }
  return fitted_size_ < kSettledSize || drift > 0.01 * spread;
}

void Store::refit(size_t faces, std::span<const double> sum) {
  AlignedVector<float> mean(width());
  for (size_t i = 0; i < dim_; ++i) mean[i] = static_cast<float>(sum[i] / static_cast<double>(faces));
  Basis basis = faces < kSettledSize ? Basis() : Basis(kernels_, {vector(0), faces * width()}, mean);
  std::array<SignCode, 2> sign_codes = sign_codes_for(basis);
  reserve_codes(faces, basis, sign_codes);
  centre_ = std::move(mean);
  basis_ = std::move(basis);
  sign_codes_ = std::move(sign_codes);
  if (basis_.is_principal()) axis_codes_.refit(centre());
  radius_ = std::sqrt(std::max(1 - kernels().dot(centre(), centre(), width()), 0.0F));
  fitted_size_ = faces;
  longest_values_ = 0;
  longest_error_ = 0;
}

void Store::encode(size_t first_face, size_t end_face) {
  for (size_t face = first_face; face < end_face; ++face) encode_bytes(face);
  const size_t axes = basis_.variances().size();
  if (axes == 0) return;
  alignas(kCacheLine) std::array<float, kEncodedTogether * Index::kMaxDim> along_axes;
  for (size_t first = first_face; first < end_face; first += kEncodedTogether) {
    const size_t count = std::min(kEncodedTogether, end_face - first);
    basis_.project(vector(first), count, axes, along_axes.data());
    for (size_t i = 0; i < count; ++i) {
      encode_signs(first + i, &along_axes[i * axes]);
      if (basis_.is_principal()) axis_codes_.encode(first + i, vector(first + i), &along_axes[i * axes]);
    }
  }
}

void Store::encode_bytes(size_t face) {
  alignas(kCacheLine) std::array<int8_t, Index::kMaxDim> values;
  const simd::Rounding rounding = kernels().round(vector(face), centre(), width(), 127, values.data());
  longest_values_ = std::max(longest_values_, rounding.values_length);
  longest_error_ = std::max(longest_error_, rounding.error_length);
  uint8_t* lane = blocks_.data() + face / kBlockFaces * block_bytes() + face % kBlockFaces * 4;
  for (size_t i = 0; i < width(); i += 4) {
    uint32_t four = 0;
    std::memcpy(&four, &values[i], 4);
    four ^= 0x80808080;  // Adds 128 to each.
    std::memcpy(lane + i * kBlockFaces, &four, 4);
  }
  trailer(face)[0] = rounding.scale;
  trailer(face)[kBlockFaces] =
      kernels().dot(vector(face), centre(), width()) - kernels().dot(centre(), centre(), width());
}

void Store::encode_signs(size_t face, const float* along_axes) {
  using simd::kCodeBlockFaces;
  for (const Length length : {Length::glance, Length::whole}) {
    const SignCode& coder = sign_code(length);
    if (coder.bytes() == 0) continue;
    std::array<uint8_t, SignCode::kMaxBits / 8> code;
    coder.encode(along_axes, code.data());
    uint8_t* block = codes_[static_cast<size_t>(length)].data() + face / kCodeBlockFaces * code_block_bytes(length);
    for (size_t i = 0; i < coder.bytes(); ++i) block[i * kCodeBlockFaces + face % kCodeBlockFaces] = code[i];
  }
}

void Store::mark_vacant(size_t face) { trailer(face)[kBlockFaces] = -INFINITY; }

}  // namespace l1face::match
