// The options and results of checking, forgetting, migrating and calibrating.
//
//   for (const l1face::Stray& stray : gallery.find_doubts().strays) gallery.remove_template(stray.id);
//
// Threads: these are plain values.
#pragma once

#include <l1face/error.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace l1face {

/// Two people, one of whose templates a scan could give the other's name.
struct Lookalikes {
  std::string first;
  std::string second;
  float cosine = 0;
};

/// A template that matches less than half of its person's others.
struct Stray {
  std::string name;
  int64_t id = 0;
  std::string source;
  float cosine = 0;  ///< The middle one of those to them.
  bool matches_some = false;
};

/// What would make a gallery name the wrong person.
struct Doubts {
  std::vector<Lookalikes> lookalikes;  ///< The most alike first.
  std::vector<Stray> strays;           ///< Of each person, the oddest first.
};

/// One of a gallery's stores, which are the indexes and histories that it has been used with, and what a job does
/// there.
struct StoreReport {
  std::filesystem::path file;  ///< Empty for a history in memory.
  bool is_history = false;
  size_t faces = 0;                               ///< Tracks, or visits.
  std::vector<std::filesystem::path> pictures{};  ///< When forgetting: the photos and videos that those are in.
  std::optional<Error> problem{};                 ///< Why it is out of reach, if it is.
  size_t maybe = 0;  ///< When forgetting: the strangers or visits that may be the person too. They stay.
};

struct ForgetOptions {
  std::optional<float> threshold{};  ///< The cosine from which a face is theirs. Empty: the gallery's default.
  ProgressSink progress{};
};

struct Forgetting {
  size_t templates = 0;
  /// One that is out of reach erases what it last knew as that person, when it is next opened with the gallery.
  std::vector<StoreReport> stores{};
};

struct MigrateOptions {
  bool drop_cropless = false;  ///< Delete templates that have no crop. Otherwise they make it fail.
  int threads = 0;             ///< 0: one a core.
  ProgressSink progress{};
  /// Further ones to take along, which the gallery has not been used with.
  std::vector<std::filesystem::path> indexes{};
  std::vector<std::filesystem::path> histories{};
  /// Hears of each store. One that is out of reach follows when it is next opened with the gallery.
  std::function<void(const StoreReport&)> report{};
};

struct CalibrateOptions {
  std::filesystem::path curves{};  ///< Where to draw the error curves, as SVG. Empty: beside the calibration.
  int threads = 0;                 ///< 0: one a core.
  ProgressSink progress{};
  ErrorSink left_out{};  ///< Hears of each photo that cannot be read or, as Errc::no_usable_face, has no face.
};

struct CalibrationResult {
  /// For a gallery of one size, at the default false-alarm share.
  struct Row {
    size_t templates = 0;
    float threshold = 0;
    std::optional<double> matched;  ///< The share of pairs of one person's photos that reach it, if there are any.
    bool is_measured = false;       ///< Otherwise it is extrapolated.
  };

  size_t people = 0;
  std::vector<std::filesystem::path> photos;  ///< Those that had a face.
  std::vector<Row> thresholds;
  /// The two photos of different people that are most alike: the first place to look for a wrong label.
  std::array<std::filesystem::path, 2> most_alike;
  float most_alike_cosine = 0;
  std::filesystem::path file;  ///< Where the calibration is kept.
  std::filesystem::path curves;
};

/// Throws what Gallery::import_vectors() would if the .npy file is damaged, or plainly of another embedder than the
/// pack of that name. It needs no models, so it can spare a download.
void check_vectors(const std::filesystem::path& npy_file, std::string_view pack);

}  // namespace l1face
