// What every verb shares: the options that are valid after any of them, and the models and gallery that those name.
#pragma once

#include <l1face/gallery.h>

#include <filesystem>
#include <span>
#include <string>

namespace l1face::cli {

struct SharedOptions {
  std::filesystem::path gallery;  ///< Empty: the user's own.
  std::string pack;               ///< Both are empty unless they are given.
  std::filesystem::path models;
  std::string precision = "auto";
  int threads = 0;  ///< 0: one a core.
};

class Context {
 public:
  SharedOptions options;

  /// --gallery, or else the user's own gallery. It need not exist.
  std::filesystem::path gallery_path() const;
  /// Holds the zones that were drawn in the page.
  std::filesystem::path zones_file() const { return gallery_path().replace_filename("zones.json"); }
  ModelOptions model_options() const;
  /// Finds, downloads if need be, loads and checks the pack's models on the first call.
  const Models& models();
  /// For a verb that may create the file.
  Gallery gallery() { return {gallery_path(), models()}; }
  /// For one that only reads it: nobody if the user has no gallery yet. A missing file that --gallery names is an
  /// error.
  Gallery gallery_to_read();
  /// The files that no output may replace: `inputs`, the gallery and the models.
  std::vector<std::filesystem::path> files_to_keep(std::vector<std::filesystem::path> inputs);

 private:
  std::optional<Models> models_;
};

/// Says what came of trying the embedder in int8, if anything.
void note_precision(std::optional<Precision> verdict);

}  // namespace l1face::cli
