// A pack's networks, loaded once and shared read-only by every worker.
#pragma once

#include <l1face/error.h>

#include <filesystem>
#include <memory>
#include <mutex>
#include <span>

#include "models/pack.h"

namespace l1face {
namespace nn {
class Network;
}
class ClarityGauge;
struct DetectorFamily;

/// An embedder inside another runtime. Any number of threads may run it.
class ReferenceNetwork {
 public:
  virtual ~ReferenceNetwork() = default;
  /// Runs one square picture of interleaved channels.
  virtual std::vector<float> run(std::span<const float> pixels, int size) const = 0;
};

/// Opens an ONNX file in another runtime, or throws an Error that says why it cannot.
using ReferenceLoader = std::function<std::unique_ptr<ReferenceNetwork>(const std::filesystem::path&)>;

/// What comparing our executor with the reference runtime found for an embedder.
enum class CheckResult {
  agrees,       ///< Ours runs it.
  unchecked,    ///< Ours runs it, and there was nothing to compare with.
  disagrees,    ///< The reference runs it, since the outputs differ.
  unsupported,  ///< The reference runs it, since we lack an operator.
  tested,       ///< Ours runs it, and needs no comparing. Older runtimes would misread SFace's 8-bit file.
};
/// A sentence fragment for users, such as "our executor, checked against OpenCV".
std::string describe(CheckResult verdict);

struct LoadOptions {
  ReferenceLoader reference;          ///< Empty: no self-check and no fallback.
  std::filesystem::path verdict_dir;  ///< Where verdicts are remembered by file hash. Empty: check on every load.
  WarningSink warn;
  std::optional<Precision> precision;  ///< For both networks. Empty: known_precision(), or else fp32.
};

/// What the pack says, or else what we measured, or else what a PrecisionTrial found on this computer.
std::optional<Precision> known_precision(const ModelFile& file, const std::filesystem::path& verdict_dir);

class FaceModels {
 public:
  /// Requires the paths and hashes of both of the pack's files.
  explicit FaceModels(Pack pack, const LoadOptions& options = {});
  ~FaceModels();

  const Pack& pack() const { return pack_; }
  /// What stored data knows the embedder by.
  const std::string& embedder_hash() const { return embedder_hash_; }
  /// The number of values in an embedding.
  size_t dim() const { return dim_; }
  CheckResult verdict() const { return verdict_; }
  Precision detector_precision() const { return detector_precision_; }
  Precision embedder_precision() const { return embedder_precision_; }
  /// Whether the embedder runs in fp32 only because nobody has tried it in int8 yet.
  bool precision_is_open() const { return precision_is_open_; }

  const nn::Network& detector() const { return *detector_; }
  const DetectorFamily& detector_family() const { return *detector_family_; }
  /// It is made at first use, which takes some embeddings unless the cache has them.
  const ClarityGauge& clarity() const;
  /// Exactly one of these two is not null.
  const nn::Network* embedder() const { return embedder_.get(); }
  const ReferenceNetwork* fallback() const { return fallback_.get(); }

 private:
  void load_embedder(const LoadOptions& options, Precision precision);
  void check_embedder(const LoadOptions& options);
  /// Runs the embedder on the probe picture.
  std::vector<float> probe() const;

  Pack pack_;
  std::string embedder_hash_;
  std::filesystem::path verdict_dir_;
  std::unique_ptr<nn::Network> detector_;
  const DetectorFamily* detector_family_ = nullptr;
  std::unique_ptr<nn::Network> embedder_;
  std::unique_ptr<ReferenceNetwork> fallback_;
  size_t dim_ = 0;
  Precision detector_precision_ = Precision::fp32;
  Precision embedder_precision_ = Precision::fp32;
  bool precision_is_open_ = false;
  CheckResult verdict_ = CheckResult::unchecked;
  mutable std::once_flag clarity_made_;
  mutable std::unique_ptr<const ClarityGauge> clarity_;
};

}  // namespace l1face
