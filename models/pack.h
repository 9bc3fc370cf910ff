// A pack names a detector and an embedder, and says how to feed the embedder.
#pragma once

#include <l1face/geometry.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <l1face/precision.h>

namespace l1face {

struct ModelFile {
  static constexpr uint64_t kMaxBytes = uint64_t{1} << 30;

  std::string name;
  std::string sha256;          ///< Lower-case hex. A pack may leave it empty; finding the file fills it in.
  uint64_t bytes = 0;          ///< 0 if unknown.
  std::string hub_repository;  ///< Empty if the file is not on the hub.
  std::string hub_revision = "main";
  std::string hub_path;                     ///< Within the repository. Empty: its name.
  std::vector<std::string> publisher_urls;  ///< Where a user can get the file by hand.
  std::filesystem::path path;               ///< Empty until the file has been found.
  std::string licence;                      ///< Empty if the pack does not say.
  std::optional<Precision> precision;       ///< What the pack says that it should run in.
  /// Other files of the same model. One is used if it is here and this one is not, or if the hub lacks this one.
  std::vector<ModelFile> alternatives{};

  /// This file and its alternatives, in the order of choice, and each by itself.
  std::vector<ModelFile> each_file() const {
    std::vector<ModelFile> files{*this};
    files.front().alternatives.clear();
    files.insert(files.end(), alternatives.begin(), alternatives.end());
    return files;
  }
};

enum class ModelFormat { onnx, dlib };
enum class ChannelOrder { rgb, bgr };

struct EmbedderSpec {
  ModelFile file;
  ModelFormat format = ModelFormat::onnx;
  int size = 112;  ///< The side of the square input, in pixels.
  ChannelOrder channels = ChannelOrder::rgb;
  std::array<float, 3> mean{0, 0, 0};  ///< The network gets (pixel - mean) / std, in the order of `channels`.
  std::array<float, 3> std{1, 1, 1};
  Landmarks landmarks{};  ///< Where alignment puts a face's landmarks in the input.
};

/// What whole kinds of people have in common to an embedder, as babies do. It says little of who they are.
struct Whitening {
  static constexpr size_t kMaxAxes = 16;

  std::vector<float> centre;             ///< The mean embedding.
  std::vector<std::vector<float>> axes;  ///< The unit directions in which people's means vary most.
  float stranger_cosine = 0;             ///< What 1 in 100 pairs of different people reach once those are taken out.
};

/// How alike different people are to an embedder.
struct Calibration {
  static constexpr int kFirstDecade = 2;
  static constexpr size_t kMinCosines = 2;

  /// The cosines that 1 in 100, 1 in 1,000 and so on of pairs of different people reach. They rise, within 0 to 1.
  std::vector<float> cosines;
  std::string origin;                            ///< Where it is from, for messages.
  std::shared_ptr<const Whitening> whitening{};  ///< May be null.
};

struct Pack {
  std::string name;
  ModelFile detector;
  EmbedderSpec embedder;
  float pair_threshold = 0;  ///< The cosine above which two photos show one person.
  std::optional<Calibration> calibration;
  std::string description;
  std::filesystem::path folder;            ///< Where the pack's file is. Empty for a built-in pack.
  std::filesystem::path publisher_folder;  ///< Where its publisher's own tools keep its files, from the user's home.
  bool is_non_commercial = false;
  std::string choice;  ///< What load_pack() takes for it, in any working folder.
};

}  // namespace l1face
