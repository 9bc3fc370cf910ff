#include "engine/match/codes.h"

#include <algorithm>
#include <numeric>

namespace l1face::match {
namespace {

/// A sign code has a bit for each of the axes that hold this share of the faces' variance. Fewer are quicker to scan,
/// and let more faces through.
constexpr float kCodedShare = 0.8F;
constexpr size_t kFewestSignBits = 96;
constexpr size_t kGlanceBits = 128;

/// For each Length.
std::array<SignCodes, 2> sign_codes_for(const Basis& basis) {
  const std::span variances = basis.variances();
  if (variances.empty()) return {};
  size_t inputs = variances.size();
  if (basis.is_principal()) {
    const auto variance_in = [&](size_t axes) { return std::reduce(variances.begin(), variances.begin() + axes); };
    while (inputs > kFewestSignBits && variance_in(inputs - 32) >= kCodedShare * variance_in(variances.size()))
      inputs -= 32;
  }
  const SignCode whole(inputs, std::clamp(inputs, kFewestSignBits, SignCode::kMaxBits), variances);
  if (2 * inputs < 3 * kGlanceBits) return {{{}, {whole}}};
  return {{{SignCode(basis.is_principal() ? kGlanceBits : inputs, kGlanceBits, variances)}, {whole}}};
}

void each_array(auto& codes, auto visit) {
  Codes::each_part(codes, visit, [](float /*number*/) {});
}

}  // namespace

Codes::Codes(const simd::Kernels& kernels, Fit fit)
    : basis_(kernels, std::move(fit)), bytes_(basis_), signs_(sign_codes_for(basis_)) {
  if (basis_.is_principal()) axes_.emplace(basis_);
}

size_t Codes::memory_bytes() const {
  size_t bytes = basis_.memory_bytes();
  each_array(*this, [&](const auto& array) { bytes += array.memory_bytes(); });
  return bytes;
}

void Codes::reserve(size_t faces) {
  each_array(*this, [&](auto& array) { array.reserve(faces); });
}

void Codes::erase(size_t face, size_t last) {
  each_array(*this, [&](auto& array) { array.erase(face, last); });
}

void Codes::encode(size_t first_face, std::span<const float> rows) noexcept {
  basis_.each_offset(rows, [&](size_t i, const float* offset) {
    const float bias = basis_.along_centre(&rows[i * basis_.width()]) - basis_.centre_square();
    bytes_.encode(first_face + i, bias, offset);
    if (axes_) axes_->encode(first_face + i, bias, offset);
    for (auto& [coder, blocks] : signs_) {
      if (coder.bytes() == 0) continue;
      std::array<uint8_t, SignCode::kMaxBits / 8> code;
      coder.encode(offset, code.data());
      blocks.set(first_face + i, code.data());
    }
  });
}

}  // namespace l1face::match
