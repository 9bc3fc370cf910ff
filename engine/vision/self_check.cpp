#include "engine/vision/self_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>

#include "engine/vision/embedder.h"
#include "simd/dispatch.h"

namespace l1face {
namespace {

/// Raised whenever the executor changes enough for old verdicts to say nothing about it.
constexpr int kExecutorVersion = 1;
constexpr std::array<std::string_view, 4> kVerdictWords{"agrees", "unchecked", "disagrees", "unsupported"};

std::filesystem::path verdict_file(const std::filesystem::path& folder, const EmbedderSpec& spec) {
  return folder / fmt::format("{}.{}.v{}", spec.file.sha256, simd::active_kernels().name, kExecutorVersion);
}

}  // namespace

std::vector<float> probe_picture(const EmbedderSpec& spec) {
  std::minstd_rand noise(1);
  std::vector<float> pixels;
  for (int y = 0; y < spec.size; ++y) {
    for (int x = 0; x < spec.size; ++x) {
      for (int c = 0; c < 3; ++c) {
        const double waves = std::sin(0.002 * x * x + c) * std::cos(0.003 * y * y - 0.05 * x * c);
        const auto value = static_cast<float>(112 + 90 * waves + static_cast<double>(noise() % 32));
        pixels.push_back((value - spec.mean[c]) / spec.std[c]);
      }
    }
  }
  return pixels;
}

bool outputs_agree(std::span<const float> ours, std::span<const float> theirs) {
  return ours.size() == theirs.size() && similarity(ours, theirs) >= 0.9999F * std::sqrt(similarity(ours, ours)) *
                                                                         std::sqrt(similarity(theirs, theirs));
}

std::optional<Verdict> recall_verdict(const std::filesystem::path& folder, const EmbedderSpec& spec) {
  if (folder.empty() || spec.file.sha256.empty()) return {};
  std::string word;
  std::ifstream(verdict_file(folder, spec)) >> word;
  const auto* found = std::ranges::find(kVerdictWords, word);
  if (found == kVerdictWords.end()) return {};
  return static_cast<Verdict>(found - kVerdictWords.begin());
}

void remember_verdict(const std::filesystem::path& folder, const EmbedderSpec& spec, Verdict verdict) {
  if (folder.empty() || spec.file.sha256.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  // A torn write leaves no known word, which only repeats the check.
  std::ofstream(verdict_file(folder, spec)) << kVerdictWords.at(static_cast<size_t>(verdict)) << '\n';
}

}  // namespace l1face
