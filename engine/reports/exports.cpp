#include "engine/reports/exports.h"

#include <algorithm>

#include "engine/archive/store/scan_record.h"
#include "engine/media/photo/photo.h"
#include "engine/tags/face_tags.h"

namespace l1face {
namespace {

std::vector<FaceTag> tags_in(const Findings& findings, size_t photo) {
  std::vector<FaceTag> tags;
  findings.replay(photo, [&](const FrameResult& frame) {
    for (const TrackedFace& face : frame.faces) tags.push_back({face.name.value_or(""), face.box});
  });
  if (tags.empty()) return tags;
  const auto [width, height] = photo_size(findings.files[photo].path);
  for (FaceTag& tag : tags) tag.box = in_shares(tag.box, width, height);
  return tags;
}

}  // namespace

void for_each_unchanged(const Findings& findings, const std::function<bool(const FileFindings&)>& is_wanted,
                        const ErrorSink& passed_over, const std::function<void(size_t)>& work) {
  for (size_t i = 0; i < findings.files.size(); ++i) {
    const FileFindings& file = findings.files[i];
    if (!is_wanted(file)) continue;
    try {
      if (findings.is_unchanged && !findings.is_unchanged(i))
        throw Error(Errc::not_found, file.path, "has changed or gone since it was scanned, and is left out");
      work(i);
    } catch (const Error& error) {
      if (!passed_over || error.code() == Errc::cancelled) throw;
      passed_over(error);
    }
  }
}

std::vector<NamedCut> cuts_in(const Findings& findings, const std::filesystem::path& output,
                              const ErrorSink& passed_over) {
  std::vector<NamedCut> cuts;
  const auto shows_anyone = [](const FileFindings& file) {
    return !file.is_photo && !file.is_copy && !file.segments.empty();
  };
  for_each_unchanged(findings, shows_anyone, passed_over, [&](size_t i) {
    const size_t earlier = cuts.size();
    for (const Segment& seen : findings.files[i].segments) {
      if (cuts.size() == earlier || seen.from - cuts.back().to > kMaxGapSeconds)
        cuts.push_back({{findings.files[i].path, seen.from}});
      NamedCut& cut = cuts.back();
      cut.to = std::max(cut.to, seen.to);
      if (std::string name = findings.subjects[seen.subject].label(); std::ranges::count(cut.names, name) == 0)
        cut.names.push_back(std::move(name));
    }
  });
  if (cuts.empty()) throw Error(Errc::not_found, output, "is not written, since no video has such an appearance");
  return cuts;
}

void write_sidecars(const Findings& findings, const ErrorSink& passed_over, const ProgressSink& progress) {
  // Where nobody is left, a sidecar may still name someone who has been forgotten.
  const auto is_due = [&](const FileFindings& file, const std::filesystem::path& path) {
    std::error_code ignored;
    return file.is_photo &&
           (!file.segments.empty() || (findings.is_of_everyone && std::filesystem::exists(sidecar_of(path), ignored)));
  };
  const auto is_any_due = [&](const FileFindings& file) {
    return is_due(file, file.path) ||
           std::ranges::any_of(file.copies, [&](const auto& copy) { return is_due(file, copy); });
  };
  for_each_unchanged(findings, is_any_due, passed_over, [&](size_t i) {
    if (progress) progress(static_cast<double>(i) / static_cast<double>(findings.files.size()));
    const FileFindings& file = findings.files[i];
    const std::vector<FaceTag> tags = tags_in(findings, i);
    std::vector<std::filesystem::path> paths = file.copies;
    paths.insert(paths.begin(), file.path);
    for (const std::filesystem::path& path : paths) {
      try {
        if (is_due(file, path)) write_face_tags(path, tags, findings.is_of_everyone);
      } catch (const Error& error) {
        if (!passed_over) throw;
        passed_over(error);
      }
    }
  });
}

}  // namespace l1face
