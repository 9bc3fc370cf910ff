// A pack's detector and embedder, loaded once.
//
//   l1face::Models models({.download = true});
//
// Threads: a Models never changes. Copies share the weights, and any number of threads may use them.
#pragma once

#include <l1face/error.h>
#include <l1face/precision.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace l1face {

struct ModelOptions {
  std::string pack{};                    ///< "sface", "dlib" or a pack file. Empty: $L1FACE_PACK, or else "sface".
  std::filesystem::path folder{};        ///< Searched before the user's cache. Empty: $L1FACE_MODELS, if that is set.
  bool download = false;                 ///< Whether a file that is nowhere here may be fetched into the cache.
  std::optional<Precision> precision{};  ///< Empty: int8 for the networks that it is known to suit.
  /// Called again and again while a file arrives. `total` is 0 if unknown. Throwing stops the download.
  std::function<void(const std::string& file, uint64_t done, uint64_t total)> progress{};
  WarningSink warn{};  ///< Neither function is kept beyond the constructor.
};

class Models {
 public:
  /// If files are missing, one Errc::not_found lists them all and says where to get them.
  explicit Models(const ModelOptions& options = {});

  /// The pack's name.
  const std::string& name() const;
  /// The SHA-256 of the embedder's file. Embeddings can be compared only if this is equal.
  const std::string& embedder_hash() const;
  /// The number of values in an embedding.
  size_t dim() const;
  /// The cosine above which two photos show one person. It is too low for searching a gallery.
  float pair_threshold() const;

 private:
  friend struct Internals;
  std::shared_ptr<const class FaceModels> networks_;
};

}  // namespace l1face
