// What every verb shares: the options that are valid after any of them, and the models that those name.
#pragma once

#include <l1face/models.h>

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "engine/gallery/gallery_file.h"
#include "engine/vision/face_models.h"
#include "models/user_settings.h"

namespace l1face::cli {

struct SharedOptions {
  std::filesystem::path gallery;  ///< Empty: the user's own.
  std::string pack = default_pack();
  std::filesystem::path models = default_models_dir();  ///< Empty: none given.
  std::string precision = "auto";
  int threads = 0;  ///< 0: one a core.
};

class Context {
 public:
  SharedOptions options;

  /// --gallery, or else the user's own gallery. It need not exist.
  std::filesystem::path gallery_path() const;
  /// --threads, or else the number of cores that this process may use.
  int threads() const;
  /// Finds, downloads if need be, loads and checks the pack's models on the first call.
  const FaceModels& models();
  /// What ties a gallery or an index to those models.
  EmbedderId embedder();
  /// What --precision asks for or, with "auto", what a network in this file would run in.
  Precision precision_of(const std::filesystem::path& model) const;
  /// After a job on real faces: tries the embedder in int8 if that is still open, and says what came of it.
  void try_int8(std::span<const std::filesystem::path> files, bool use_gallery);
  /// The enrolled people: nobody if the user has no gallery yet. A missing file that --gallery names is an error.
  std::shared_ptr<const Roster> roster();
  /// Throws if writing `output` would replace one of `inputs`, the gallery or a model.
  void check_output(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs);

 private:
  std::optional<Precision> forced_precision() const;

  std::optional<Models> models_;
};

}  // namespace l1face::cli
