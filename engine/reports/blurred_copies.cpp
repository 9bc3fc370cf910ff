#include <fmt/format.h>
#include <l1face/outputs.h>

#include <set>

#include "engine/core/addresses.h"
#include "engine/core/files.h"
#include "engine/core/progress.h"
#include "engine/media/media_kind.h"
#include "engine/media/photo/photo.h"
#include "engine/media/picture_key.h"
#include "engine/media/seal.h"
#include "engine/reports/annotated_video.h"
#include "engine/reports/exports.h"
#include "engine/storage/is_database.h"
#include "render/overlay/hiding.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

/// Chooses where each copy goes. In a folder, it has the name of its original, and a number if another original's copy
/// has that name, from this run or an earlier one.
class CopyNames {
 public:
  CopyNames(const BlurredCopies& copies, const Findings& findings, WarningSink warn)
      : copies_(copies), warn_(std::move(warn)) {
    for (const FileFindings& file : findings.files) originals_.insert(fs::weakly_canonical(file.path));
  }

  /// `source` stands for what the file shows. Throws if something is in the way that must not be replaced.
  fs::path next(const FileFindings& file, const std::string& source) {
    fs::path target = copies_.is_one_file() ? copies_.target : next_in_folder(file, source);
    if (originals_.contains(fs::weakly_canonical(target))) refuse_to_overwrite(target, {&target, 1});
    refuse_to_destroy(target, Output::hiding_copy);
    return target;
  }

 private:
  static bool is_anothers(const fs::path& copy, const std::string& source) {
    if (std::error_code ignored; !fs::is_regular_file(copy, ignored) || sqlite::is_database(copy)) return false;
    const std::optional<Seal> seal = seal_of(copy);
    return seal && seal->source != source.substr(0, Seal::kSourceDigits);
  }

  fs::path next_in_folder(const FileFindings& file, const std::string& source) {
    const fs::path& folder = copies_.target;
    make_folder(folder);
    const std::string stem = file.path.stem(), extension = file.is_photo ? ".jpg" : ".mp4";
    std::string name = stem + extension, earlier;
    for (int copy = 2; taken_.contains(lower_case(name)) || is_anothers(folder / name, source); ++copy) {
      if (!taken_.contains(lower_case(name))) earlier = name;
      name = fmt::format("{}-{}{}", stem, copy, extension);
    }
    taken_.insert(lower_case(name));
    if (std::error_code ignored; warn_ && !earlier.empty() && !fs::exists(folder / name, ignored)) {
      warn_(fmt::format("{}: stays, since it is the copy of other footage; that of {} is {}",
                        (folder / earlier).native(), file.path.native(), name));
    }
    return folder / name;
  }

  const BlurredCopies& copies_;
  WarningSink warn_;
  std::set<fs::path> originals_;
  std::set<std::string> taken_;
};

/// It holds pixels alone, since the original's metadata may include a thumbnail of the very faces. The original is
/// known by its pixels too, so that new tags leave no outdated copy behind.
void write_blurred_photo(const Findings& findings, size_t file, CopyNames& names) {
  const ErrorSink ignore = [](const Error& /*the scan has told*/) {};
  const std::string source = picture_key(read_photo(findings.files[file].path, ignore));
  Image photo = read_photo_in_srgb(findings.files[file].path, ignore);
  const fs::path target = names.next(findings.files[file], source);
  if (!named_like(target, std::array{".jpg", ".jpeg", ".png"}))
    throw Error(Errc::unsupported, target, "a photo's copy must end in .jpg or .png");
  findings.replay(file, [&](const FrameResult& frame) { hide(photo, frame.masks); });
  AtomicFile copy(target);
  copy.write(encode_photo_for(target, photo.view()));
  commit_sealed(copy, {true, source});
}

void write_blurred_video(const Findings& findings, size_t file, CopyNames& names, const ReportFiles& files,
                         const ProgressSink& progress) {
  const FileFindings& original = findings.files[file];
  if (original.duration == 0)
    throw Error(Errc::invalid_argument, original.path, "has no frame in the time that was asked for");
  const std::string source = picture_key(original.path);
  AnnotatedVideo video(
      {original.path, names.next(original, source), files.blurred.value().settings, files.threads, files.warn},
      AnnotatedVideo::Labels::none, source);
  findings.replay(file, [&](const FrameResult& frame) {
    if (progress) progress(frame.time / original.duration);
    video.add(frame);
  });
  video.commit();
}

}  // namespace

bool BlurredCopies::is_one_file() const {
  const std::set<std::string> extensions{".jpg", ".jpeg", ".png", ".mp4", ".mov", ".mkv"};
  return extensions.contains(lower_case(target.extension().native()));
}

void write_blurred_copies(const Findings& findings, const ReportFiles& files, const ErrorSink& passed_over,
                          const ProgressSink& progress) {
  const BlurredCopies& copies = files.blurred.value();
  const auto count = static_cast<double>(findings.files.size());
  if (copies.is_one_file() && count != 1)
    throw Error(Errc::invalid_argument, copies.target, "can be the copy of one file; for more, name a folder");
  CopyNames names(copies, findings, files.warn);
  const auto write_copy = [&](size_t i) {
    const ProgressSink part = part_of(progress, static_cast<double>(i) / count, static_cast<double>(i + 1) / count);
    part(0);
    if (findings.files[i].is_photo) return write_blurred_photo(findings, i, names);
    write_blurred_video(findings, i, names, files, part);
  };
  for_each_unchanged(findings, [](const FileFindings& /*any*/) { return true; }, passed_over, write_copy);
}

}  // namespace l1face
