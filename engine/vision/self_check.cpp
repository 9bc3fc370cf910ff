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
constexpr std::array<std::string_view, 2> kPrecisionWords{name_of(Precision::fp32), name_of(Precision::int8)};

/// One word about one model, in a file of its own. `Value` numbers the words.
template <class Value>
class Note {
 public:
  Note(const std::filesystem::path& folder, const ModelFile& model, std::string_view topic,
       std::span<const std::string_view> words)
      : words_(words) {
    if (folder.empty() || model.sha256.empty()) return;
    file_ = folder / fmt::format("{}.{}.v{}.{}", model.sha256, simd::active_kernels().name, kExecutorVersion, topic);
  }

  std::optional<Value> read() const {
    std::string word;
    std::ifstream(file_) >> word;
    const auto found = std::ranges::find(words_, word);
    if (found == words_.end()) return {};
    return static_cast<Value>(found - words_.begin());
  }

  // A torn write leaves no known word, which only repeats the check.
  void write(Value value) const {
    std::error_code ignored;
    std::filesystem::create_directories(file_.parent_path(), ignored);
    std::ofstream(file_) << words_[static_cast<size_t>(value)] << '\n';
  }

 private:
  std::span<const std::string_view> words_;
  std::filesystem::path file_;
};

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

bool outputs_agree(std::span<const float> ours, std::span<const float> theirs, bool quantised) {
  const float least_cosine = quantised ? 0.9F : 0.9999F;
  return ours.size() == theirs.size() &&
         dot(ours, theirs) >= least_cosine * std::sqrt(dot(ours, ours)) * std::sqrt(dot(theirs, theirs));
}

std::optional<CheckResult> recall_verdict(const std::filesystem::path& folder, const ModelFile& file) {
  return Note<CheckResult>(folder, file, "check", kVerdictWords).read();
}

void remember_verdict(const std::filesystem::path& folder, const ModelFile& file, CheckResult verdict) {
  Note<CheckResult>(folder, file, "check", kVerdictWords).write(verdict);
}

std::optional<Precision> recall_precision(const std::filesystem::path& folder, const ModelFile& file) {
  return Note<Precision>(folder, file, "precision", kPrecisionWords).read();
}

void remember_precision(const std::filesystem::path& folder, const ModelFile& file, Precision precision) {
  Note<Precision>(folder, file, "precision", kPrecisionWords).write(precision);
}

}  // namespace l1face
