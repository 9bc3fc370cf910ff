#include <fmt/format.h>
#include <l1face/outputs.h>

#include <set>

#include "engine/archive/file_identity.h"
#include "engine/core/addresses.h"
#include "engine/core/files.h"
#include "engine/core/progress.h"
#include "engine/media/photo/photo.h"
#include "engine/media/seal.h"
#include "engine/reports/annotated_video.h"
#include "engine/reports/exports.h"
#include "engine/storage/is_database.h"
#include "render/overlay/hiding.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

/// It holds pixels alone, since the original's metadata may include a thumbnail of the very faces.
void write_blurred_photo(const Findings& findings, size_t file, const fs::path& target, const std::string& source) {
  const std::string extension = lower_case(target.extension().native());
  if (extension != ".jpg" && extension != ".jpeg" && extension != ".png")
    throw Error(Errc::unsupported, target, "a photo's copy must end in .jpg or .png");
  Image photo = read_photo(findings.files[file].path, [](const Error& /*the scan has told*/) {});
  findings.replay(file, [&](const FrameResult& frame) { hide_unnamed(photo, frame); });
  AtomicFile copy(target);
  copy.write(encode_photo_for(target, photo.view()));
  commit_sealed(copy, {true, source});
}

void write_blurred_video(const Findings& findings, size_t file, const VideoCopy& copy, const std::string& source,
                         const ProgressSink& progress) {
  if (findings.files[file].duration == 0)
    throw Error(Errc::invalid_argument, copy.source, "has no frame between --from and --to");
  AnnotatedVideo video(copy, AnnotatedVideo::Labels::none, source);
  findings.replay(file, [&](const FrameResult& frame) {
    if (progress) progress(frame.time / findings.files[file].duration);
    video.add(frame);
  });
  video.commit();
}

/// Gives the copies in a folder the names of their originals, and numbers those whose name another original's
/// copy has, from this run or an earlier one.
class CopyNames {
 public:
  explicit CopyNames(fs::path folder) : folder_(std::move(folder)) {}

  fs::path next(const FileFindings& file, const std::string& source) {
    const std::string stem = file.path.stem(), extension = file.is_photo ? ".jpg" : ".mp4";
    std::string name = stem + extension;
    for (int copy = 2; is_anothers(folder_ / name, source) || !taken_.insert(lower_case(name)).second; ++copy)
      name = fmt::format("{}-{}{}", stem, copy, extension);
    std::error_code failure;
    fs::create_directories(folder_, failure);
    if (failure) throw Error(Errc::io, folder_, "cannot make the folder: " + failure.message());
    return folder_ / name;
  }

 private:
  static bool is_anothers(const fs::path& copy, const std::string& source) {
    if (std::error_code ignored; !fs::is_regular_file(copy, ignored) || sqlite::is_database(copy)) return false;
    const std::optional<Seal> seal = seal_of(copy);
    return seal && !source.starts_with(seal->source);
  }

  fs::path folder_;
  std::set<std::string> taken_;
};

}  // namespace

bool BlurredCopies::is_one_file() const {
  const std::set<std::string> extensions{".jpg", ".jpeg", ".png", ".mp4", ".mov", ".mkv"};
  return extensions.contains(lower_case(target.extension().native()));
}

ScanSettings BlurredCopies::scan_settings() const {
  /// A face is hard to know below this, and the search would take much longer.
  constexpr float kSmallestHiddenFace = 18;
  ScanSettings complete = settings;
  complete.for_hiding = true;
  complete.min_face = settings.min_face.value_or(kSmallestHiddenFace);
  return complete;
}

void write_blurred_copies(const Findings& findings, const ReportFiles& files, const ErrorSink& passed_over,
                          const ProgressSink& progress) {
  const BlurredCopies& copies = files.blurred.value();
  const auto count = static_cast<double>(findings.files.size());
  if (copies.is_one_file() && count != 1)
    throw Error(Errc::invalid_argument, copies.target, "can be the copy of one file; for more, name a folder");
  std::set<fs::path> originals;
  for (const FileFindings& file : findings.files) originals.insert(fs::weakly_canonical(file.path));
  CopyNames names(copies.target);
  const auto write_copy = [&](size_t i) {
    const FileFindings& file = findings.files[i];
    const std::string source = FileSamples(file.path, stamp_of(file.path).size).content();
    const fs::path target = copies.is_one_file() ? copies.target : names.next(file, source);
    if (originals.contains(fs::weakly_canonical(target))) refuse_to_overwrite(target, {&target, 1});
    refuse_to_destroy(target, Output::hiding_copy);
    const ProgressSink part = part_of(progress, static_cast<double>(i) / count, static_cast<double>(i + 1) / count);
    part(0);
    if (file.is_photo) return write_blurred_photo(findings, i, target, source);
    write_blurred_video(findings, i, {file.path, target, copies.settings, files.threads, files.warn}, source, part);
  };
  for_each_unchanged(findings, [](const FileFindings& /*any*/) { return true; }, passed_over, write_copy);
}

}  // namespace l1face
