#include "engine/jobs/results/outputs.h"

#include "engine/core/files.h"
#include "engine/io/media_kind.h"

namespace l1face {
namespace fs = std::filesystem;

namespace {

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code failure;
  if (fs::exists(a, failure)) return fs::equivalent(a, b, failure);
  const auto resolved = [&](const fs::path& file) {
    return fs::weakly_canonical(fs::absolute(file, failure), failure);
  };
  return a.filename() == b.filename() && resolved(a) == resolved(b);
}

}  // namespace

void refuse_to_overwrite(const fs::path& output, std::span<const fs::path> others) {
  for (const fs::path& other : others) {
    if (same_file(output, other)) {
      throw file_error(Errc::invalid_argument, output, "this run uses that file already; choose another output");
    }
  }
}

void refuse_to_overwrite_media(const fs::path& output) {
  std::error_code failure;
  if (!fs::is_regular_file(output, failure) || fs::is_empty(output, failure)) return;
  if (media_kind(output) != MediaKind::other) {
    throw file_error(Errc::invalid_argument, output, "is a photo or a video, and would be lost; choose another output");
  }
}

}  // namespace l1face
