#include "engine/vision/face_models.h"

#include <fmt/format.h>

#include "engine/core/files.h"
#include "engine/nn/session.h"
#include "engine/vision/clarity.h"
#include "engine/vision/detector_family.h"
#include "engine/vision/self_check.h"
#include "models/pack_file.h"

namespace l1face {
namespace {

constexpr nn::Size kDetectorSize{640, 640};
constexpr size_t kMinDim = 32;
constexpr size_t kMaxDim = 2048;

/// Opens the model in the reference runtime and runs it once, since some models fail only then.
std::unique_ptr<ReferenceNetwork> open_reference(const LoadOptions& options, const EmbedderSpec& spec) {
  std::unique_ptr<ReferenceNetwork> network = options.reference(spec.file.path);
  network->run(probe_picture(spec), spec.size);
  return network;
}

}  // namespace

std::string describe(CheckResult verdict) {
  constexpr std::array kDescriptions{
      "our executor, checked against OpenCV",
      "our executor, unchecked: there is no OpenCV that can run this model to compare",
      "OpenCV, because our executor disagrees with it",
      "OpenCV, because our executor lacks an operator",
      "our executor, which is tested on this very file",
  };
  return kDescriptions.at(static_cast<size_t>(verdict));
}

std::optional<Precision> known_precision(const ModelFile& file, const std::filesystem::path& verdict_dir) {
  if (file.precision) return file.precision;
  if (const std::optional<Precision> measured = builtin_precision(file.sha256)) return measured;
  return recall_precision(verdict_dir, file);
}

FaceModels::FaceModels(Pack pack, const LoadOptions& options)
    : pack_(std::move(pack)),
      embedder_hash_(embedder_hash_of(pack_.embedder.file.sha256)),
      verdict_dir_(options.verdict_dir) {
  const auto precision_of = [&](const ModelFile& file) {
    return options.precision ? options.precision : known_precision(file, options.verdict_dir);
  };
  detector_precision_ = precision_of(pack_.detector).value_or(Precision::fp32);
  detector_ =
      std::make_unique<nn::Network>(nn::Network::load_onnx(pack_.detector.path, kDetectorSize, detector_precision_));
  detector_family_ = &family_of(*detector_, pack_.detector.path);

  const std::optional<Precision> wanted = precision_of(pack_.embedder.file);
  const std::optional<CheckResult> known = is_tested(pack_.embedder.file.sha256)
                                               ? CheckResult::tested
                                               : recall_verdict(options.verdict_dir, pack_.embedder.file);
  const bool passed = known == CheckResult::agrees || known == CheckResult::unchecked || known == CheckResult::tested;
  const bool needs_check = options.reference && pack_.embedder.format == ModelFormat::onnx && !passed;
  if (passed) verdict_ = *known;
  if (known == CheckResult::disagrees && !options.reference)
    throw Error(Errc::unsupported, pack_.embedder.file.path,
                "it runs right only through OpenCV, which this library lacks");
  load_embedder(options, needs_check ? Precision::fp32 : wanted.value_or(Precision::fp32));
  if (embedder_ && needs_check) {
    check_embedder(options);
    if (embedder_ && wanted == Precision::int8) load_embedder(options, Precision::int8);
  }
  precision_is_open_ = embedder_ && !wanted;
  dim_ = embedder_ ? nn::Session(*embedder_).output_count() : probe().size();
  if (dim_ < kMinDim || dim_ > kMaxDim) {
    throw Error(Errc::bad_format, pack_.embedder.file.path,
                fmt::format("not a face embedder: it gives {} values, not {} to {}", dim_, kMinDim, kMaxDim));
  }
}

FaceModels::~FaceModels() = default;

const ClarityGauge& FaceModels::clarity() const {
  std::call_once(clarity_made_, [&] { clarity_ = std::make_unique<ClarityGauge>(*this, verdict_dir_); });
  return *clarity_;
}

void FaceModels::load_embedder(const LoadOptions& options, Precision precision) {
  const EmbedderSpec& spec = pack_.embedder;
  const nn::Size size{spec.size, spec.size};
  try {
    embedder_ = std::make_unique<nn::Network>(spec.format == ModelFormat::dlib
                                                  ? nn::Network::load_dlib(spec.file.path, precision)
                                                  : nn::Network::load_onnx(spec.file.path, size, precision));
    embedder_precision_ = precision;
  } catch (const Error& ours) {
    if (ours.code() != Errc::unsupported || !options.reference) throw;
    try {
      fallback_ = open_reference(options, spec);
    } catch (const Error& theirs) {
      throw Error(Errc::unsupported, fmt::format("{}, and {}", ours.what(), theirs.what()));
    }
    verdict_ = CheckResult::unsupported;
    if (options.warn) options.warn(fmt::format("{}, so it runs through OpenCV, which is slower", ours.what()));
    return;
  }
  if (embedder_->input_channels() != 3 || embedder_->input_size() != size) {
    throw Error(Errc::bad_format, spec.file.path,
                fmt::format("the model takes {0} channels of {1}x{2}, but the pack gives it 3 of {3}x{3}",
                            embedder_->input_channels(), embedder_->input_size().width, embedder_->input_size().height,
                            spec.size));
  }
}

void FaceModels::check_embedder(const LoadOptions& options) {
  const EmbedderSpec& spec = pack_.embedder;
  std::unique_ptr<ReferenceNetwork> reference;
  try {
    reference = options.reference(spec.file.path);
    const std::vector<float> theirs = reference->run(probe_picture(spec), spec.size);
    verdict_ =
        outputs_agree(probe(), theirs, embedder_->was_quantised()) ? CheckResult::agrees : CheckResult::disagrees;
  } catch (const Error&) {
    verdict_ = CheckResult::unchecked;
  }
  remember_verdict(options.verdict_dir, spec.file, verdict_);
  if (verdict_ != CheckResult::disagrees) return;
  embedder_.reset();
  fallback_ = std::move(reference);
  if (options.warn) {
    options.warn(spec.file.path.string() +
                 ": our executor disagrees with OpenCV, so it runs through OpenCV, which is slower");
  }
}

std::vector<float> FaceModels::probe() const {
  const std::vector<float> pixels = probe_picture(pack_.embedder);
  if (fallback_) return fallback_->run(pixels, pack_.embedder.size);
  nn::Session session(*embedder_);
  nn::FloatPicture picture(pixels, embedder_->input_size());
  session.run(embedder_->input_size(), picture);
  std::vector<float> output(session.output(0).count());
  session.output(0).copy_to(output);
  return output;
}

}  // namespace l1face
